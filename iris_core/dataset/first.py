"""Finds a folder's first picture without listing the rest. It loads no library, as it runs before they are loaded."""

import os
from contextlib import suppress
from pathlib import Path

from iris_core.dataset.frames import natural_key

_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm")
_MOST_FOLDERS = 20  # to look in; it is only worth having if it is quick


def first_still(folder: Path) -> Path | None:
    """The first in natural order among the common kinds of file, if one is found soon."""
    waiting = [str(folder)]
    for _ in range(_MOST_FOLDERS):
        while waiting and waiting[-1].lower().endswith(_SUFFIXES):
            if (path := Path(waiting.pop())).is_file():
                return path
        if not waiting:
            break
        with suppress(OSError), os.scandir(waiting.pop()) as listing:
            visible = (entry for entry in listing if not entry.name.startswith((".", "__", "@")))
            entries = [entry for entry in visible if entry.name.lower().endswith(_SUFFIXES) or entry.is_dir()]
            entries.sort(key=lambda entry: natural_key(entry.name), reverse=True)
            waiting += [entry.path for entry in entries]
    return None
