"""Keeps examples and weights between the steps of training."""

import pickle
from pathlib import Path
from typing import Any

DETAIL_WEIGHTS = Path(__file__).with_name("detail.npz")  # to train on from; the package has them only as integers


def save(examples: list[Any], work: Path, name: str) -> None:
    print(name, len(examples), "examples", flush=True)
    work.mkdir(parents=True, exist_ok=True)
    (work / f"{name}.examples").write_bytes(pickle.dumps(examples))


def load(work: Path, name: str) -> list[Any]:
    return pickle.loads((work / f"{name}.examples").read_bytes())
