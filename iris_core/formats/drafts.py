"""Writes a file beside its place, so that an earlier one stays whole until the new one is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from iris_core.errors import UserError


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """The file to write, which then takes the place of `path`."""
    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def write_whole(path: Path, content: bytes) -> None:
    with drafting(path) as draft:
        draft.write_bytes(content)
