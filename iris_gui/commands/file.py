"""The File menu."""

from PySide6.QtWidgets import QWidget

from iris_gui.commands.table import command
from iris_gui.dialogs.export import ExportDialog
from iris_gui.dialogs.grouping import GroupingDialog
from iris_gui.dialogs.importing import start_import
from iris_gui.opening import Opener
from iris_gui.state.session import Session
from iris_gui.widgets.basic import pick_path
from iris_gui.workspace import Workspace


@command("file.open", "Open a folder…", "Ctrl+O", "folder-open-outline", needs="nothing")
def browse(opener: Opener) -> None:
    """Open a folder of eye images, videos or ISO records."""
    opener.browse()


@command("file.demo", "Open the demo", needs="nothing")
def open_demo(opener: Opener) -> None:
    """Rendered eyes to try things on."""
    opener.open_demo()


@command("file.rescan", "Look for new files", "F5", "refresh", needs="collection")
def rescan(opener: Opener, session: Session) -> None:
    """Open this folder again, to pick up files that were added or renamed."""
    opener.open(str(session.collection.folder))


@command("file.group", "Group into sequences…", needs="collection", starts_group=True)
def group(parent: QWidget, session: Session) -> None:
    """Tell eyes apart by a file-name pattern or a manifest."""
    GroupingDialog(parent, session).open()


@command("file.import-folder", "Import a folder…", "Ctrl+I", "import", needs="collection")
def import_folder(parent: QWidget, session: Session) -> None:
    """Masks, or OSIRIS, IrisParseNet, IRISSEG-EP or labelme files."""
    pick_path(parent, "Import a folder", lambda path: session.attempt(start_import, parent, session, path))


@command("file.import-file", "Import a file…", "Ctrl+Shift+I", needs="collection")
def import_file(parent: QWidget, session: Session) -> None:
    """A CSV of circles, a COCO file, or one frame's marks."""
    pick_path(
        parent, "Import a file", lambda path: session.attempt(start_import, parent, session, path), "All files (*)"
    )


@command("file.export", "Export…", "Ctrl+E", "export", needs="collection")
def export(parent: QWidget, session: Session) -> None:
    """Write masks, chosen frames and other formats."""
    ExportDialog(parent, session).open()


def _is_evaluating(workspace: Workspace) -> bool:
    return workspace.is_evaluating


@command("file.evaluate", "Evaluate", "Ctrl+R", "chart-bell-curve", needs="collection", checked=_is_evaluating)
def evaluate(workspace: Workspace) -> None:
    """Repeat both papers' experiments on this collection."""
    workspace.show_evaluation(not workspace.is_evaluating)


@command("file.close", "Close the folder", "Ctrl+W", needs="collection", starts_group=True)
def close(workspace: Workspace) -> None:
    """Every edit is stored as it is made, so there is nothing to save."""
    workspace.release(then=lambda: None)


@command("file.quit", "Quit", "Ctrl+Q", needs="nothing")
def leave(window: QWidget) -> None:
    """Every edit is stored as it is made, so there is nothing to save."""
    window.close()
