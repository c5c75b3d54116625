from dataclasses import replace
from typing import get_args

import pytest
from pages.made_up import AWKWARD_LABELS, catch, finding, made_up, thumbnail, with_test
from playwright.sync_api import expect

from tellapart.pages.audit import render_audit
from tellapart.pages.report import render_report
from tellapart.records.findings import Kind
from tellapart.records.samples import Skipped

FINDINGS = tuple(
    finding(kind, label, label, name=label) for kind in get_args(Kind) for label in AWKWARD_LABELS
)


def awkward_report(task):
    run, answers = made_up(AWKWARD_LABELS, task=task, skill=1.0, findings=FINDINGS, notes=AWKWARD_LABELS)
    skipped = tuple(Skipped(path=label, reason=label) for label in AWKWARD_LABELS)
    run = replace(run, source="<b>" * 40, skipped=skipped, catches=(catch("</script>"),))
    return render_report(with_test(run, 2), answers, thumbnail)


PAGES = {
    "classes": lambda: awkward_report("classes"),
    "tags": lambda: awkward_report("tags"),
    "audit": lambda: render_audit("<b>" * 40, 100, FINDINGS, thumbnail),
}


@pytest.mark.parametrize("name", PAGES)
def test_awkward_names_stay_text_and_fit_a_phone(show, name):
    page = show(PAGES[name]())
    text = page.inner_text("main")
    for label in AWKWARD_LABELS:
        assert label[:40] in text
    assert page.locator("script").count() == 1
    assert page.locator("img:not([src^='data:'])").count() == 0
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_a_cell_opens_its_photos(show, task):
    page = show(awkward_report(task))
    cell = page.locator(".matrix button.wrong").first
    cell.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("h2")).to_contain_text("<b>")
    expect(dialog.locator("img")).to_have_count(int(cell.inner_text()))
    expect(dialog.locator("img").first).to_have_js_property("naturalWidth", 160)
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()


def test_the_matrix_works_by_keyboard(show):
    page = show(render_report(*made_up(skill=0.5), thumbnail))
    assert page.locator(".matrix button[tabindex='0']").count() == 1
    page.locator(".matrix button[tabindex='0']").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog h2")).to_have_text("dog taken for fox")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("button", name="dog taken for fox:")).to_be_focused()


def test_the_page_follows_a_dark_screen_but_prints_on_white(show):
    page = show(render_report(*made_up(), thumbnail))
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", "rgb(252, 252, 250)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_the_methods_can_be_copied(show):
    page = show(render_report(*made_up(), thumbnail))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("#methods")
