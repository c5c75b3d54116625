import re

import pytest
from manual.examples import LADDER_PAGES, NOT_RUN, PAGES, ROOT, examples_in, to_run
from typer.main import get_command
from typer.testing import CliRunner

from tellapart.cli import app


@pytest.mark.parametrize("page", [page for page in PAGES if to_run(page) and page not in LADDER_PAGES])
def test_the_examples_run_as_printed(page, reader):
    reader.follow(page)


def test_each_reason_not_to_run_is_still_needed():
    assert {example.excuse for page in PAGES for example in examples_in(page)} == {None, *NOT_RUN}


@pytest.mark.parametrize("page", PAGES)
def test_options_exist_even_where_a_command_is_not_run(page):
    commands, text = get_command(app).commands, PAGES[page].read_text("utf-8")
    for example in examples_in(page):
        if example.code.startswith("tellapart "):
            parameters = commands[example.code.split()[1]].params
            known = {"--help", *(name for p in parameters for name in (*p.opts, *p.secondary_opts))}
            assert set(_options(example.code)) <= known
    for script, rest in re.findall(r"python ((?:benchmarks|docs)/\w+\.py)([^`\n]*)", text):
        source = (ROOT / script).read_text("utf-8")
        assert [option for option in _options(rest) if f'"{option}"' not in source] == []


def _options(line):
    return re.findall(r"--[a-z-]+", line)


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_list_of_commands_cuts_no_summary_short():
    listing = CliRunner().invoke(app, ["--help"], terminal_width=78).stdout.partition("Commands:")[2]
    assert len(listing.strip().splitlines()) == len(get_command(app).commands)
    assert "..." not in listing
