"""Bringing a project's database, new or old, to the current format."""

import os
import sqlite3
from importlib.resources import files
from pathlib import Path

from tellapart.errors import ProjectError

SCHEMA_VERSION = 3
_APPLICATION_ID = 0x54415054


def connect(path: Path) -> sqlite3.Connection:
    """A connection to an up-to-date database. An old one that cannot be written is updated in memory."""
    connection = sqlite3.connect(path)
    try:
        version = _version(connection, path)
        if version < SCHEMA_VERSION:
            if not all(os.access(place, os.W_OK) for place in (path, path.parent)):
                return _in_memory(connection, version)
            _migrate(connection, version)
    except BaseException:
        connection.close()
        raise
    return connection


def _version(connection: sqlite3.Connection, path: Path) -> int:
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application == 0 and not tables:
        return 0
    if application != _APPLICATION_ID:
        raise ProjectError(f"'{path}' belongs to another program: choose another folder for the project.")
    if version > SCHEMA_VERSION:
        raise ProjectError(f"'{path}' was written by a newer tellapart: upgrade tellapart to use it.")
    return int(version)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    """Each script's name starts with the version that it belongs to. All run, or none."""
    scripts = sorted(
        (int(script.name.partition("-")[0]), script.name, script.read_text("utf-8"))
        for script in (files(__package__) / "schema").iterdir()
    )
    due = "\n".join(text for number, _, text in scripts if number > version)
    connection.executescript(
        f"BEGIN; PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
        f"\n{due}\nCOMMIT;"
    )


def _in_memory(connection: sqlite3.Connection, version: int) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:")
    connection.backup(copy)
    connection.close()
    _migrate(copy, version)
    copy.execute("PRAGMA query_only = true")  # A write must fail, as it would on the file.
    return copy
