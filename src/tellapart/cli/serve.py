from pathlib import Path
from typing import Annotated

from typer import Option

from tellapart.cli import options


def serve(
    model: options.ModelPath,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any address but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 is any free port.")] = 8000,
    token_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="Holds the token that clients must send. Or set TELLAPART_TOKEN."),
    ] = None,
    max_megapixels: Annotated[float, Option(metavar="N", help="Refuse larger photos.")] = 64,
    json: Annotated[bool, Option("--json", help="Print the address as JSON, and nothing else.")] = False,
) -> None:
    """Answer for uploaded photos over HTTP."""
    import sys

    from tellapart.cli import terminal
    from tellapart.web.listening import address_of, is_loopback, listen, run
    from tellapart.web.service.admitting import token_for
    from tellapart.web.service.app import create_app
    from tellapart.workflows.loading import load

    token = token_for(host, token_file)
    app = create_app(load(model), token=token, max_megapixels=max_megapixels)
    listener = listen(host, port)
    address = address_of(listener)
    if json:
        terminal.print_json({"address": address, "token_required": bool(token)})
    else:
        terminal.say(f"Serving {model} at {address}, with its docs at {address}/docs. Ctrl-C stops it.")
        if not is_loopback(host):
            terminal.say("Photos and the token travel unencrypted: beyond your own network, add a TLS proxy.")
        header = ' -H "Authorization: Bearer TOKEN"' if token else ""
        terminal.commands("Try", [f"curl{header} -F photos=@photo.jpg {address}/predict"])
    sys.stdout.flush()
    run(app, listener)
