"""Networks that need PyTorch. This module imports without it: call `require_torch` before the others."""

import os
from importlib import import_module
from importlib.util import find_spec

from tellapart.errors import SettingError

_INSTALL = 'run `pip install ".[torch]"` in your clone of tellapart'


def require_torch(what: str) -> None:
    """`what` starts the error's sentence, as in "--model cnn"."""
    if missing := [package for package in ("torch", "timm", "onnxscript") if find_spec(package) is None]:
        raise SettingError(f"{what} needs the torch extra, and {missing[0]} is not installed: {_INSTALL}.")
    # Its threads spin while they wait for each other, which on a busy machine is many times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    try:
        import_module("torch")
    except (ImportError, OSError) as error:
        raise SettingError(f"{what} needs PyTorch, which does not start ({error}): {_INSTALL}.") from error
