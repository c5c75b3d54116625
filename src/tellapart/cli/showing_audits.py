"""An audit in the terminal."""

from itertools import groupby
from pathlib import Path

from tellapart.cli import terminal
from tellapart.pages.kinds import KINDS, findings_sentence
from tellapart.records.findings import Audit, Finding

_FINDINGS_SHOWN = 8
_PATHS_SHOWN = 3
_BEFORE_SEALING = (
    "If you are sure that a label is wrong, change it in the source. Decisions do not reach the photos that "
    "get sealed for the test, so a wrong label there would count as the model's mistake."
)


def show_audit(audit: Audit, html: Path | None, project: Path | None) -> None:
    terminal.say(f"Checked {audit.photos:,} photos. {findings_sentence(audit.findings)}", "bold")
    for kind, alike in groupby(audit.findings, lambda finding: finding.kind):
        findings = list(alike)
        lines = [_line(finding) for finding in findings[:_FINDINGS_SHOWN]]
        if len(findings) > _FINDINGS_SHOWN:
            lines.append(f"and {len(findings) - _FINDINGS_SHOWN:,} more, which --html and --json show")
        terminal.section(f"{KINDS[kind].heading} ({len(findings):,})", lines)
    terminal.section("Notes", audit.notes)
    steps = [
        f"Look at the photos in {html}." if html else "To see the photos side by side, add --html audit.html."
    ]
    if audit.findings:
        steps.append(f"In {audit.decisions}, decide on keep, exclude or the right label.")
        terminal.section("What to do next", steps if project else [*steps, _BEFORE_SEALING])
        source, out, table = map(terminal.argument, (audit.source, project or "project", audit.decisions))
        terminal.commands("Then", [f"tellapart train {source} --out {out} --corrections {table}"])


def _line(finding: Finding) -> str:
    more = f" and {len(finding.paths) - _PATHS_SHOWN:,} more" if len(finding.paths) > _PATHS_SHOWN else ""
    return "\n    ".join(filter(None, [", ".join(finding.paths[:_PATHS_SHOWN]) + more, finding.reason]))
