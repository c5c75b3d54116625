"""`tour`: one page that follows a project's own photos through its own models."""

from tellapart.workflows.touring.guiding import tour

__all__ = ["tour"]
