from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellapart.cli import options


def studio(
    project: Annotated[Path, Argument(help="The project folder: new, empty, or trained.")],
    photos: Annotated[
        Path | None,
        Option(metavar="SOURCE", help="Photos to add: a folder without labels, or a labelled set."),
    ] = None,
    unlabelled: Annotated[
        bool, Option("--unlabelled", help="Do not read the names of the photos' folders as classes.")
    ] = False,
    tags: Annotated[
        bool, Option("--tags", help="In a new project, let a photo have several labels.")
    ] = False,
    effort: options.Effort = None,
    size: options.Size = None,
    test_fraction: options.TestFraction = None,
    group_by: options.GroupBy = None,
    white_level: options.WhiteLevel = None,
    port: Annotated[int, Option(metavar="N", help="The port. 0 is any free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Label, review, sort and retrain in the browser.

    The defaults are for a new project. One that has a run keeps that run's settings.
    """
    import secrets
    import threading
    import webbrowser

    from tellapart.cli import terminal
    from tellapart.web.listening import address_of, listen, run
    from tellapart.web.studio.app import studio_app
    from tellapart.workflows.studio.intake import Offer, Wishes
    from tellapart.workflows.studio.session import Studio

    asked = {
        "effort": effort,
        "size": size,
        "test_fraction": test_fraction,
        "group_by": tuple(group_by or ()),
        "white_level": white_level,
    }
    offer = Offer(photos, labelled=not unlabelled) if photos else None
    wishes = Wishes(settings=asked, tags=tags)
    with listen(port=port) as listener, Studio(project, offer, wishes, terminal.warn) as opened:
        token = secrets.token_urlsafe(24)
        address = f"{address_of(listener)}/?token={token}"
        print(address, flush=True)
        terminal.warn("The studio is at that address until you press Ctrl-C. Every decision is saved.")
        if not no_browser:  # A browser that runs in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        run(studio_app(opened, token), listener)
