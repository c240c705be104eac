"""Brings masks, shapes and circles into a project: first a plan to look at, then the changes."""

from iris_core.workflows.importing.changes import Imported, import_changes, import_marks
from iris_core.workflows.importing.plan import ImportPlan, plan_import
from iris_core.workflows.importing.reading import ReadingOptions, import_preview, read_frame

__all__ = [
    "ImportPlan",
    "Imported",
    "ReadingOptions",
    "import_changes",
    "import_marks",
    "import_preview",
    "plan_import",
    "read_frame",
]
