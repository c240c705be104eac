"""The files of a project's tuned networks. A share is one file, so it carries them in a setting."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from iris_core.formats.drafts import write_whole

NETWORKS_FOLDER = "networks"
_CARRIED = "networks_file"


def keep_networks(project: Path, content: bytes) -> str:
    """Store a weights file, and return its name for `Settings.networks`."""
    name = f"{hashlib.sha256(content).hexdigest()[:16]}.npz"
    write_whole(project / NETWORKS_FOLDER / name, content)
    return name


def packed(networks: Path | None) -> dict[str, str]:
    """The settings that carry this file."""
    return {"networks": networks.name, _CARRIED: base64.b64encode(networks.read_bytes()).decode()} if networks else {}


def unpack(settings: Mapping[str, Any], project: Path) -> None:
    """Raises `ValueError` or `TypeError` for what `packed` could not have made."""
    if _CARRIED in settings and not (project / NETWORKS_FOLDER / Path(settings["networks"]).name).exists():
        keep_networks(project, base64.b64decode(settings[_CARRIED]))
