"""The File menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iris_gui.commands.table import command
from iris_gui.dialogs.export import ExportDialog
from iris_gui.dialogs.grouping import GroupingDialog
from iris_gui.dialogs.importing import start_import
from iris_gui.widgets import pick_path

if TYPE_CHECKING:
    from iris_gui.window import Window


@command("File", "Open a folder…", "Ctrl+O", "folder-open-outline", needs="nothing")
def browse(window: Window) -> None:
    """Open a folder of eye images, videos or ISO records."""
    pick_path(window, "Open a folder", window.opener.open)


@command("File", "Open the demo", needs="nothing")
def open_demo(window: Window) -> None:
    """Rendered eyes to try things on."""
    window.opener.open_demo()


@command("File", "Look for new files", "F5", "refresh", needs="collection")
def rescan(window: Window) -> None:
    """Open this folder again, to pick up files that were added or renamed."""
    window.opener.reopen()


@command("File", "Group into sequences…", needs="collection", starts_group=True)
def group(window: Window) -> None:
    """Tell eyes apart by a file-name pattern or a manifest."""
    GroupingDialog(window, window.session).open()


@command("File", "Import a folder…", "Ctrl+I", "import", needs="collection")
def import_folder(window: Window) -> None:
    """Masks, or OSIRIS, IrisParseNet, IRISSEG-EP or labelme files."""
    pick_path(window, "Import a folder", lambda path: window.attempt(start_import, window, window.session, path))


@command("File", "Import a file…", "Ctrl+Shift+I", needs="collection")
def import_file(window: Window) -> None:
    """A CSV of circles, a COCO file, or one frame's marks."""
    pick_path(
        window,
        "Import a file",
        lambda path: window.attempt(start_import, window, window.session, path),
        "All files (*)",
    )


@command("File", "Export…", "Ctrl+E", "export", needs="collection")
def export(window: Window) -> None:
    """Write masks, chosen frames and other formats."""
    ExportDialog(window, window.session).open()


@command(
    "File", "Evaluate", "Ctrl+R", "chart-bell-curve", needs="collection", checked=lambda window: window.is_evaluating
)
def evaluate(window: Window) -> None:
    """Repeat both papers' experiments on this collection."""
    window.show_evaluation(not window.is_evaluating)


@command("File", "Close the folder", "Ctrl+W", needs="collection", starts_group=True)
def close(window: Window) -> None:
    """Every edit is stored as it is made, so there is nothing to save."""
    window.release(then=lambda: None)


@command("File", "Quit", "Ctrl+Q", needs="nothing")
def leave(window: Window) -> None:
    """Every edit is stored as it is made, so there is nothing to save."""
    window.close()
