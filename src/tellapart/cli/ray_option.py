"""`--ray [ADDRESS]`. Typer has no option whose value can be left out, so one is filled in before parsing."""

import os
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from tellapart.errors import SettingError
from tellapart.workflows.cluster.addresses import LOCAL, looks_like_an_address

Ray = Annotated[
    str | None,
    Option(
        metavar="[ADDRESS]",
        help="Work on a Ray cluster: HOST:PORT or 'auto'. With no address, one is started on this machine.",
    ),
]


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_ray = any(parameter.name == "ray" for parameter in self.params)
        return super().parse_args(ctx, with_ray_address(args) if takes_ray else args)


def with_ray_address(words: list[str]) -> list[str]:
    """In `--ray photos`, the folder stays an argument."""
    filled = list(words)
    for place, word in enumerate(words[: words.index("--") if "--" in words else None]):
        following = "".join(words[place + 1 : place + 2])
        if word == "--ray" and not looks_like_an_address(following):
            filled[place] = f"--ray={LOCAL}"
        elif word == "--ray" and os.path.lexists(following):
            raise SettingError(
                f"'{following}' could be Ray's address or a path: write --ray={following}, or ./{following}."
            )
    return filled
