"""Loads a researcher's own code. It is reached only from a name that they give, and never from a project."""

import hashlib
import inspect
import os
import pkgutil
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

from iris_core.errors import UserError

Kind = Literal["segmenter", "matcher"]


def installed(kind: Kind) -> dict[str, str]:
    """What packages offer under the entry-point group iris_gui.segmenters or iris_gui.matchers. Nothing is imported."""
    from importlib.metadata import entry_points  # slow to load

    return {point.name: point.value for point in entry_points(group=f"iris_gui.{kind}s")}


@cache
def load(kind: Kind, name: str) -> Any:
    """`name` is `module:attribute`, or an entry point's. The module may lie in the current folder."""
    offered = {} if ":" in name else installed(kind)
    if ":" not in name and name not in offered:
        raise UserError(f"Unknown {kind} {name!r}: give {' or '.join([*offered, 'your own as module:name'])}.")
    # Last, so that no file there can stand in for a library.
    if os.curdir not in sys.path:
        sys.path.append(os.curdir)
    try:
        return pkgutil.resolve_name(offered.get(name, name))
    except Exception as error:  # importing runs their code, which may raise anything
        raise UserError(f"Cannot load the {kind} {name}: {describe(error)}") from error


@cache
def fingerprint(kind: Kind, name: str) -> str:
    """Changes with the code's `version` attribute and with its source file, so that cached results follow an edit."""
    code = load(kind, name)
    source = b""
    with suppress(TypeError, OSError):
        defined = code if inspect.isroutine(code) or inspect.isclass(code) else type(code)
        source = Path(inspect.getfile(defined)).read_bytes()
    return hashlib.sha256(str(getattr(code, "version", "")).encode() + source).hexdigest()[:8]


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
