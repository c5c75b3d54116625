"""A tour that was written, in the terminal."""

from tellapart.cli import terminal
from tellapart.records.tour import Tour
from tellapart.wording import counted, listed


def show_tour(tour: Tour) -> None:
    if tour.trained:
        terminal.say(f"Trained {listed(tour.trained)} in {tour.project}.")
    terminal.say(
        f"Wrote {tour.page}, {tour.page_bytes / 1e6:,.0f} MB, which follows "
        f"{counted(len(tour.photos), 'photo')} through {counted(len(tour.runs), 'model')}. "
        "Open it in a browser: it needs no network."
    )
    terminal.say(
        "The page holds your photos, their file names and your models: share it as you would those.", "bold"
    )
    terminal.section("Notes", tour.notes)
