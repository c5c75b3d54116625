"""The commands and programs that the README and the docs print."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}

# These share a project, so that the ladder of models is trained once.
LADDER_PAGES = ["README.md", "models.md", "tour.md", "networks.md"]

NOT_RUN = {
    r"pip install |python -m venv |\.venv.Scripts.activate": "It installs",
    r"make ": "It installs first",
    r"python (benchmarks|fuzz)/": "It takes minutes, or needs real photos",
    r"ray start |tellapart .* --ray head\.example": "It needs other machines: see jobs/test_ray.py",
    r"tellapart demo$": "cli/test_commands.py runs it",
    r"import json\n.*sys\.argv|import \{ readFileSync": "shipping/test_parity.py runs it, without tellapart",
}

_CODE = re.compile(r"^```(\w*)\n(.*?)^```|`([^`]+)`", re.MULTILINE | re.DOTALL)
_NO_PROGRAMS = ("csv", "text")


@dataclass(frozen=True)
class Example:
    language: str
    """`sh`, `python` or `js`, or `name` for a command that is only mentioned, with no arguments."""
    code: str

    @property
    def excuse(self):
        """The key of `NOT_RUN` that it matches, if any."""
        return next((pattern for pattern in NOT_RUN if re.match(pattern, self.code, re.DOTALL)), None)


def examples_in(name):
    """In the order of the page."""
    for language, block, inline in _CODE.findall(PAGES[name].read_text("utf-8")):
        if inline.startswith("tellapart "):
            mention = all(word.startswith("--") for word in inline.split()[2:])
            yield Example("name" if mention else "sh", " ".join(inline.split()))
        elif language == "sh":
            lines = block.replace("\\\n", " ").splitlines()
            yield from (Example("sh", re.sub(r"\s+# .*", "", line)) for line in lines)
        elif language not in ("", *_NO_PROGRAMS) or re.search(r"^tellapart ", block, re.MULTILINE):
            yield Example(language, block)


def to_run(name):
    return [example for example in examples_in(name) if example.language != "name" and not example.excuse]
