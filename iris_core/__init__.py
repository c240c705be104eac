"""The computation and storage behind Iris GUI. docs/scripting.md describes this API."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `--help` and the window's first paint do not wait for them.
_HOMES = {
    "Collection": "collection",
    "Evaluation": "evaluation.workbench",
    "Label": "labels",
    "UserError": "errors",
    "all_distances": "batch",
    "analyse": "analysis",
    "analyse_all": "batch",
    "distance": "matching.distance",
    "distance_matrix": "matching.distance",
    "evaluate": "evaluation.workbench",
    "export": "exporting.export",
    "read_grey": "dataset.pictures",
    "write_report": "evaluation.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
