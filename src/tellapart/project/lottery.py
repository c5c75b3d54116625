"""The random order in which a batch's photos are drawn, and how far the draw has come.

A SHA-256 has nothing to do with what its picture shows, so the order of the hashes is a random one that
every process agrees on. The photos before the first that nobody has decided are then a fair sample.
That includes the few that were labelled earlier for another reason: passing over those would leave
the hard photos out, since the model asks for them first, and so flatter the score.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import takewhile

from tellapart.project.ledger import Arrival


def drawn(contents: Iterable[str], decided: Container[str]) -> list[str]:
    """The fair sample among `contents`."""
    return list(takewhile(decided.__contains__, sorted(contents)))


def fair_sample(arrivals: Iterable[Arrival], decided: Container[str], present: Container[str]) -> set[str]:
    """Each side of each batch is drawn from by itself. A photo that has gone cannot hold up the draw."""
    first = {arrival.content: arrival for arrival in sorted(arrivals, key=lambda arrival: -arrival.batch)}
    pools = defaultdict(list)
    for content, arrival in first.items():
        if content in present:
            pools[arrival.batch, arrival.side].append(content)
    return {content for pool in pools.values() for content in drawn(pool, decided)}
