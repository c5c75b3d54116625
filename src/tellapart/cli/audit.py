from pathlib import Path
from typing import Annotated

from typer import Option

from tellapart.cli import options


def audit(
    source: options.Source,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page that shows the photos side by side.")
    ] = None,
    decisions: Annotated[
        Path,
        Option(
            metavar="FILE", help="Where to write the table to fill in. A filled-in one is never replaced."
        ),
    ] = Path("decisions.csv"),
    project: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="Use this project's corrections and settings, and spare its sealed photos."
        ),
    ] = None,
    effort: options.Effort = None,
    group_by: options.GroupBy = None,
    white_level: options.WhiteLevel = None,
    root: options.Root = None,
    label_column: options.LabelColumn = None,
    path_column: options.PathColumn = None,
    tag_column: options.TagColumn = None,
    json: options.Json = False,
) -> None:
    """Find copies, wrong labels, stray photos and shortcuts. Nothing is changed."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_audits import show_audit
    from tellapart.workflows.auditing import audit

    with terminal.showing_progress() as progress:
        result = audit(
            source,
            html=html,
            decisions=decisions,
            project=project,
            effort=effort,
            group_by=group_by,
            white_level=white_level,
            root=root,
            label_column=label_column,
            path_column=path_column,
            tag_column=tag_column,
            progress=progress,
        )
    if json:
        terminal.print_json(result)
    else:
        show_audit(result, html, project)
