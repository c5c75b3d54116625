from typing import Annotated

from typer import Option

from tellapart.cli import options


def compare(
    project: options.ProjectPath,
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Add only this model, and not every model. Can be repeated."),
    ] = None,
    splits: Annotated[
        int | None, Option(metavar="N", help="Also train and score each model on N different splits.")
    ] = None,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """Try other models, and say which differences are real."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_experiments import show_comparison
    from tellapart.workflows.comparing import compare

    with terminal.showing_progress() as progress:
        comparison = compare(project, model=model, splits=splits, device=device, progress=progress)
    if json:
        terminal.print_json(comparison)
    else:
        show_comparison(comparison, project)
