from dataclasses import replace

from pages.made_up import finding

from tellapart.pages.search_report import Shown, render_search_report
from tellapart.records.search import Found


def test_many_unreadable_files_do_not_hide_a_leak(searching):
    unreadable = finding("unreadable", "")
    leak = replace(unreadable, kind="leak", reason="It is on both sides.")
    run = replace(searching[1], findings=(*[unreadable] * 40, leak))
    assert "It is on both sides." in render_search_report(run, [], [])


def test_no_box_is_called_certain(searching):
    sure = [Found(label="nut", probability=1.0, box_xyxy=(0, 0, 5, 5))]
    shown = Shown(name="tray.png", width_px=9, height_px=9, jpeg=None, hits=sure, false_alarms=sure)
    assert render_search_report(searching[1], [shown], []).count("nut, &gt;99.9%") == 2
