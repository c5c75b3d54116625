from typing import Annotated

from typer import Option

from tellapart.cli import options


def runs(
    project: options.ProjectPath,
    again: Annotated[
        int | None, Option(metavar="N", help="Repeat run N on the photos that it had, as a new run.")
    ] = None,
    use: Annotated[int | None, Option(metavar="N", help="Make run N the project's model.")] = None,
    device: options.Device = "auto",
    json: options.Json = False,
) -> None:
    """List a project's runs, repeat one, or go back to one."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_experiments import show_logbook
    from tellapart.workflows.logbook import runs

    with terminal.showing_progress() as progress:
        logbook = runs(project, again=again, use=use, device=device, progress=progress)
    if json:
        terminal.print_json(logbook)
    else:
        show_logbook(logbook, project)
