"""`search`, and what `train`, `test` and `evaluate` do with boxes."""

from tellapart.workflows.searching.running import search

__all__ = ["search"]
