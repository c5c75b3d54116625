import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from tellapart.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_python_examples_run_as_printed(photos, new_photos, tmp_path):
    """Those of shipping.md are run by `shipping/test_parity.py`."""
    shutil.copytree(photos, tmp_path / "photos")
    shutil.copytree(new_photos, tmp_path / "new-photos")
    shutil.copy(new_photos / "circle/0.png", tmp_path / "photo.png")
    pages = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("python.md", "large-jobs.md"))
    examples = re.findall(r"```python\n(.*?)```", pages, re.DOTALL)
    printed = [subprocess.check_output([sys.executable, "-c", e], cwd=tmp_path, text=True) for e in examples]
    assert printed
    assert all(printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_exist(page):
    text, commands = page.read_text("utf-8"), get_command(app).commands
    for name, rest in re.findall(r"(?:^|`)tellapart ([a-z]+) ([^`#\n]*--[^`#\n]*)", text, re.MULTILINE):
        options = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options | {"--help"}
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
