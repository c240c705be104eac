"""Commands that check which frames are one eye."""

from iris_core.errors import UserError
from iris_gui.commands.table import command
from iris_gui.state.session import Session
from iris_gui.views.audit import AuditPage
from iris_gui.workspace import Workspace


def _is_auditing(workspace: Workspace) -> bool:
    return isinstance(workspace.currentWidget(), AuditPage)


@command("review.audit", "Audit", "Ctrl+U", "folder-search-outline", needs="collection", checked=_is_auditing)
def audit(workspace: Workspace, session: Session) -> None:
    """Find misfiled frames, sequences that are one eye or two, and copies."""
    page = workspace.findChild(AuditPage)
    if page is None:
        page = AuditPage(session, lambda: workspace.show_page(None))
        page.opened.connect(workspace.open_images)
        session.attempt(page.run)
    workspace.show_page(None if _is_auditing(workspace) else page)


@command("review.group-by-iris", "Group by iris", needs="collection")
def group_by_iris(session: Session) -> None:
    """Take the sequences that the irises suggest. Once you have begun work, they wait for this or the next opening."""
    collection = session.collection
    if collection.settings.by_iris and not collection.has_groups_waiting and not session.analysis.is_busy:
        raise UserError("The sequences already follow the irises wherever names and folders do not.")
    collection.keeps_groups = False
    session.configure_in_background("Grouping", by_iris=True)
