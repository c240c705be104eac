"""The Team menu."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from iris_core.project.location import SHARE_SUFFIX
from iris_core.workflows.teamwork.agreement import team_report
from iris_core.workflows.teamwork.disputes import Queued, dispute_queue
from iris_core.workflows.teamwork.merging import plan_merge
from iris_gui.commands.table import command
from iris_gui.dialogs import team
from iris_gui.opening import Opener
from iris_gui.state.session import Session
from iris_gui.views.disputes import DisputesPage
from iris_gui.widgets.basic import pick_path
from iris_gui.workspace import Workspace

_SHARES = f"Shares (*{SHARE_SUFFIX})"


@command("team.author", "Who is working…", needs="collection")
def author(parent: QWidget, session: Session) -> None:
    """The name that signs changes from now on."""
    team.AuthorDialog(parent, session).open()


@command("team.share", "Share out…", needs="collection", starts_group=True)
def share(parent: QWidget, session: Session) -> None:
    """Split the sequences among people. Each gets one file, which holds no picture."""
    session.require_editable()
    team.ShareDialog(parent, session).open()


@command("team.open-share", "Open a share…", needs="nothing")
def open_share(parent: QWidget, opener: Opener) -> None:
    """Work on the file that you were given, with your own copy of the images."""
    pick_path(parent, "Open a share", opener.open_share, _SHARES)


def _preview(parent: QWidget, session: Session, other: str) -> None:
    planned = partial(plan_merge, session.collection, Path(other))
    session.attempt(session.run, "Reading", planned, partial(team.preview_merge, parent, session))


@command("team.merge-share", "Merge a share…", needs="collection", starts_group=True)
def merge_share(parent: QWidget, session: Session) -> None:
    """Bring in the work from a file that has come back. That file is not changed."""
    session.require_editable()
    pick_path(parent, "Merge a share", partial(_preview, parent, session), f"{_SHARES};;All files (*)")


@command("team.merge-project", "Merge a project…", needs="collection")
def merge_project(parent: QWidget, session: Session) -> None:
    """Bring in the work from another project's folder. That folder is not changed."""
    session.require_editable()
    pick_path(parent, "Merge a project", partial(_preview, parent, session))


@command("team.merge-masks", "Merge masks as a person…", needs="collection")
def merge_masks(parent: QWidget, session: Session) -> None:
    """Set a folder of masks beside the work here, as someone's versions."""
    session.require_editable()
    team.MasksAsPersonDialog(parent, session).open()


@command("team.undo-merge", "Undo the last merge", needs="collection")
def undo_merge(session: Session) -> None:
    """Also after reopening. Frames that have been changed since stay as they are."""
    team.take_back_merge(session)
    session.history.clear()  # its steps may be for revisions that have gone


@command("team.disputes", "Settle disputes", "Ctrl+J", "scale-balance", needs="collection", starts_group=True)
def disputes(workspace: Workspace, session: Session) -> None:
    """The frames on which people differ, worst first."""

    def show(queue: list[Queued]) -> None:
        page = workspace.findChild(DisputesPage)
        if page is None:
            page = DisputesPage(session)
            page.left.connect(lambda: workspace.show_page(None))
        workspace.show_page(page)
        page.show_queue(queue)

    session.run("Comparing versions", partial(dispute_queue, session.collection), show)


@command("team.report", "Progress and agreement…", needs="collection")
def report(parent: QWidget, session: Session) -> None:
    """How far each person has got, and how well each pair agrees."""
    session.run(
        "Comparing people", partial(team_report, session.collection), partial(team.show_report, parent, session)
    )


@command("team.publish", "Publish…", needs="collection")
def publish(parent: QWidget, session: Session) -> None:
    """Write the accepted masks, a data sheet and checksums, with nothing of the pictures."""
    team.PublishDialog(parent, session).open()
