"""The errors that users see. Each message names the thing, the number and the next step."""


class TellapartError(Exception):
    """A problem that the user can fix. The command line shows its message and no traceback."""


class DataError(TellapartError, ValueError):
    """The photos, labels or table cannot be used as they are."""


class UnreadablePhotoError(DataError):
    """One picture cannot be read. Work on a set skips it and reports `reason`."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"Cannot read '{self.path}': {self.reason}."


class NothingReadError(DataError):
    """Every file of a job was unreadable, which a script must not take for a success."""

    def __init__(self, path: str | None, reason: str | None) -> None:
        super().__init__(
            f"No photo could be read: check the paths and the files. The first is '{path}': {reason}."
        )


class SettingError(TellapartError, ValueError):
    """An option has a value that makes no sense."""


class ModelError(TellapartError):
    """A model file is missing, damaged, foreign or too new."""


class ProjectError(TellapartError):
    """A project folder cannot be used for what was asked."""


class StorageError(TellapartError):
    """Something could not be written: a full disk, or a folder that is read-only."""


class WeightsError(TellapartError):
    """Pretrained weights cannot be found or are not the expected ones."""
