"""Names everything that shaped a result, so that it can be told from another and made again."""

import hashlib
import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from iris_core.errors import UserError
from iris_core.formats.checksums import sha256_of
from iris_core.project.collection import Collection


def inputs_of(collection: Collection) -> dict[str, Any]:
    """The version, the model and every setting, as JSON values. Files are named without their folders."""
    settings = asdict(collection.settings)
    for name in ("distances_file", "quality_file"):
        settings[name] = _named(Path(settings[name])) if settings[name] else None
    manifest, habits = settings["manifest"], settings["habits"]
    settings["manifest"] = {"images": len(manifest), "sha256": _checksum(manifest)} if manifest else None
    settings["habits"] = {"sha256": _checksum(habits)} if habits else None
    states = {image: collection.state(frame) for image, frame in collection.frames.items()}
    work = {
        image: (state.shape, state.review, state.pinned, state.eye)
        for image, state in states.items()
        if state.annotation or state.pinned or state.eye or not state.is_untouched
    }
    pictures = {image: collection.picture_id(frame) for image, frame in collection.frames.items()}
    return {
        "iris_gui": version("iris-gui"),
        "model": collection.method.name,
        **settings,
        "matcher_version": collection.matcher.version,
        "images": {"folder": collection.folder.name, "frames": len(pictures), "sha256": _checksum(pictures)},
        "work": {"frames": len(work), "sha256": _checksum(work)},
    }


def _named(path: Path) -> dict[str, str]:
    digest = sha256_of(path)
    if not digest:
        raise UserError(f"Cannot read {path}.")
    return {"name": path.name, "sha256": digest}


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
