"""Runs other tools, each in an environment of its own."""

import os
import subprocess
from pathlib import Path

from benchmarks.timing import timed_lines

_ENVIRONMENTS = {
    "labelme": ("3.13", "labelme==7.9.1"),
    "napari": ("3.11", "napari[pyqt6]==0.10.0"),
    "open_iris": ("3.11", "open-iris==1.11.2", "opencv-python==4.7.0.68"),
}


def run_peer(name: str, work: Path, *arguments: Path) -> None:
    version, *packages = _ENVIRONMENTS[name]
    python = work / name / "bin/python"
    if not python.exists():
        subprocess.run(["uv", "venv", "--quiet", "--no-project", "--python", version, work / name], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, *packages], check=True)
    os.environ.pop("QT_API", None)  # set by our own window, and wrong for a peer
    timed_lines(python, Path(__file__).with_name(f"time_{name}.py"), *arguments)
