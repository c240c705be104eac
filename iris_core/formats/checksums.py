"""Lists of checksums, as `sha256sum` writes and checks them."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from iris_core.errors import UserError
from iris_core.formats.tables import read_text
from iris_core.progress import Progress, reporting

CHECKSUMS = "SHA256SUMS"


def sha256_of(path: Path) -> str:
    """Empty if the file cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def checksums_bytes(sums: Mapping[str, str]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sums.items()).encode()


def read_checksums(path: Path) -> dict[str, str]:
    """By file name."""
    lines = [line for line in read_text(path).split("\n") if line]
    if not lines or not all(line[64:66] in ("  ", " *") for line in lines):
        raise UserError(f"{path} is no list of SHA-256 checksums.")
    return {line[66:]: line[:64] for line in lines}


def require_intact(folder: Path, progress: Progress) -> int:
    """Check the folder against its own list, and return how many files that names."""
    sums, top = read_checksums(folder / CHECKSUMS), folder.resolve()
    for name, digest in reporting(sums.items(), "Checking", progress):
        path = folder / name
        if "\0" in name or not (path.resolve().is_relative_to(top) and path.is_file() and sha256_of(path) == digest):
            raise UserError(f"{path} is missing, or has changed since it was published.")
    return len(sums)
