from pathlib import Path
from typing import Annotated

from typer import Option

from tellapart.cli import options


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to put everything.")] = Path("tellapart-demo"),
    photos: Annotated[Path | None, Option(metavar="SOURCE", help="Use your own labelled photos.")] = None,
    json: options.Json = False,
) -> None:
    """Train, predict and search, on drawn factory parts."""
    from tellapart.cli import terminal
    from tellapart.cli.showing_predictions import show_predictions
    from tellapart.cli.showing_runs import run_json, show_run
    from tellapart.cli.showing_searches import search_json, show_search
    from tellapart.cli.showing_tours import show_tour
    from tellapart.pages import search_words
    from tellapart.project.layout import REPORT
    from tellapart.workflows.demonstrating import demo
    from tellapart.workflows.drawn import TRAY_CROP_PX

    with terminal.showing_progress() as progress:
        result = demo(out, photos=photos, announce=terminal.warn, progress=progress)
    if json:
        answers = {
            "predictions": list(result.predictions),
            "tray": result.trays and search_json(result.trays.search),
            "tour": result.tour,
        }
        terminal.print_json(run_json(result.run, result.project) | answers)
        return
    source, project = terminal.argument(result.source), terminal.argument(result.project)
    if not photos:
        terminal.say(
            f"Drew factory parts in {source}, with a copy, a wrong label and a stray planted for the audit."
        )
    terminal.say(f"$ tellapart train {source} --out {project}\n", "bold")
    show_run(result.run, result.project)
    if result.new_photos:
        terminal.say(f"\n$ tellapart predict {project} {terminal.argument(result.new_photos)}\n", "bold")
    else:
        terminal.say(
            "\nA few of the photos that it learned from, to show what `tellapart predict` gives:\n", "bold"
        )
    show_predictions(result.predictions, top=1)
    if trays := result.trays:
        boxes, searcher, tray, annotated = map(
            terminal.argument, (trays.boxes, trays.project, trays.new_tray, trays.annotated)
        )
        terminal.say("\nDrew trays of loose parts too, with a box around each part.")
        terminal.say(f"$ tellapart train {boxes} --out {searcher} --size {TRAY_CROP_PX}", "bold")
        terminal.say(" ".join([search_words.counts_sentence(trays.run), search_words.summary(trays.run)[0]]))
        terminal.say(f"\n$ tellapart search {searcher} {tray} --annotate {annotated}", "bold")
        terminal.say(search_words.plan_sentence(trays.search))
        show_search(trays.search, objects=True)
    if result.tour:
        terminal.say(f"\n$ tellapart tour {project} --out {terminal.argument(result.tour.page)}", "bold")
        show_tour(result.tour)
    else:
        terminal.say(f"\nThere is no tour. {result.no_tour}")
    terminal.commands(
        f"Open {result.project / REPORT} in a browser. Try next",
        [
            f"tellapart test {project}",
            f"tellapart train {source} --out {project} --catch "
            f"{terminal.argument(result.run.classes[0] + '=0.95')}",
            "tellapart train YOUR_PHOTOS --out my-project",
        ],
    )
