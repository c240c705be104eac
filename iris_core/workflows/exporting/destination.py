"""An output folder in which only our own, unchanged files are ever replaced."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from iris_core.dataset.scan import EXPORT_MARKER
from iris_core.errors import UserError
from iris_core.formats.drafts import write_whole
from iris_core.formats.own_export import UNFINISHED
from iris_core.project.collection import Collection

_LONGEST_NAME = 255  # bytes, on all common file systems
Receipts = dict[str, int | None]  # each file's checksum; None while it may be half written


def write_file(out: Path, name: str, data: bytes) -> Receipts:
    path = out / name
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:  # never over another file, even one that differs only in case
            file.write(data)
    except FileExistsError:
        # A worker that died may have written it, or its beginning.
        if path.name not in os.listdir(path.parent) or not data.startswith(path.read_bytes()):  # noqa: PTH208
            raise
        path.write_bytes(data)
    return {name: zlib.crc32(data)}


@contextmanager
def replacing(out: Path, names: Iterable[str], collection: Collection, purpose: str) -> Iterator[Receipts]:
    """Clear what the last run for `purpose` wrote and claim `names`. Add to the receipts what is then written."""
    planned: Receipts = dict.fromkeys(names)
    for name in planned:
        if len(name.rpartition("/")[2].encode()) > _LONGEST_NAME:
            raise UserError(f"Nothing was exported, because the name {name} would be too long. Rename its image.")
    try:
        refuse_sources(out, collection)
        out.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(out / f"{EXPORT_MARKER}.lock", blocking=False):
            ledger = _read_ledger(out)
            earlier = ledger.get(purpose, {})
            _refuse_foreign(out, planned, earlier, collection)
            _write_ledger(out, ledger | {purpose: earlier | planned})
            (out / UNFINISHED).write_text("This folder is being written, or the writing failed. Run it again.\n")
            _remove(out, earlier)
            receipts: Receipts = {}
            yield receipts
            _write_ledger(out, ledger | {purpose: receipts})
            (out / UNFINISHED).unlink()
    except filelock.Timeout as error:
        raise UserError(f"Another export is writing to {out}.") from error
    except OSError as error:
        raise UserError(f"Cannot write {error.filename or out}: {error.strerror}. The output is incomplete.") from error


def refuse_sources(out: Path, collection: Collection) -> None:
    real = out.resolve()
    folders = {frame.file.rpartition("/")[0] for frame in collection.frames.values()}
    if real == collection.folder.resolve() or (
        not collection.folder.resolve().is_relative_to(real)
        and any((collection.folder / folder).resolve().is_relative_to(real) for folder in folders)
    ):
        raise UserError(f"{out} holds source images. Export to a folder of its own.")


def _refuse_foreign(out: Path, planned: Receipts, earlier: Receipts, collection: Collection) -> None:
    source = collection.folder.resolve()
    for top in {name.partition("/")[0] for name in (*planned, *earlier)}:
        if source.is_relative_to((out / top).resolve()):
            raise UserError(f"The open collection lies in {out / top}, which the export would replace.")
    for name in planned:
        if name not in earlier and os.path.lexists(out / name):
            raise UserError(
                f"{out / name} was not written by Iris GUI, so nothing was exported. Choose another folder."
            )
    for name, checksum in earlier.items():
        with suppress(FileNotFoundError):
            if checksum is not None and zlib.crc32((out / name).read_bytes()) != checksum:
                raise UserError(
                    f"{out / name} has changed since it was exported. Move it away, or choose another folder."
                )


def _remove(out: Path, names: Iterable[str]) -> None:
    folders: set[Path] = set()
    # Tables go first, so that what is left never looks complete.
    for name in sorted(names, key=lambda name: "/" in name):
        (out / name).unlink(missing_ok=True)
        folders.update(out / parent for parent in Path(name).parents[:-1])
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):  # it holds someone's files
            folder.rmdir()


def _read_ledger(out: Path) -> dict[str, Receipts]:
    try:
        ledger: dict[str, Receipts] = json.loads((out / EXPORT_MARKER).read_bytes())
        names = [Path(name) for files in ledger.values() for name in files.keys()]  # noqa: SIM118 (must be a dict)
    except FileNotFoundError:
        return {}
    except (ValueError, AttributeError) as error:
        raise UserError(f"{out / EXPORT_MARKER} is damaged. Export to a new folder.") from error
    real = out.resolve()
    if any(not (out / folder).resolve().is_relative_to(real) for folder in {name.parent for name in names}):
        raise UserError(f"{out / EXPORT_MARKER} names files outside its folder. Export to a new folder.")
    return ledger


def _write_ledger(out: Path, ledger: dict[str, Receipts]) -> None:
    write_whole(out / EXPORT_MARKER, json.dumps(ledger).encode())
