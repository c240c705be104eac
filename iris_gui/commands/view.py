"""The View menu."""

from PySide6.QtCore import QSettings

from iris_gui.commands.table import command
from iris_gui.state.editor import Editor
from iris_gui.views.review import ReviewPage
from iris_gui.widgets import theme


def _follows_iris(page: ReviewPage) -> bool:
    return page.eye.follows_iris


@command("view.zoom-to-iris", "Zoom to the iris", "Z", "image-filter-center-focus", checked=_follows_iris)
def zoom_to_iris(page: ReviewPage) -> None:
    """Frame the iris, in this frame and the next."""
    page.eye.follow_iris(not page.eye.follows_iris)


def _is_enlarged(page: ReviewPage) -> bool:
    return page.is_enlarged


@command("view.enlarge", "Enlarge the picture", "Shift+Z", "arrow-expand-all", checked=_is_enlarged)
def enlarge(page: ReviewPage) -> None:
    """Put the lists and plots away, or bring them back."""
    page.enlarge(wanted=not page.is_enlarged)


@command("view.fit", "Fit the picture", "0", "fit-to-screen-outline")
def fit(page: ReviewPage) -> None:
    """Show the whole picture and the whole unwrap."""
    page.eye.follow_iris(False)
    page.unwrap.reframe()


@command("view.zoom-in", "Zoom in", "Ctrl++ Ctrl+=", repeats=True)
def zoom_in(page: ReviewPage) -> None:
    """So do the wheel and a pinch. Two fingers pan, as does a drag with Space held."""
    page.eye.zoom(1.25)


@command("view.zoom-out", "Zoom out", "Ctrl+-", repeats=True)
def zoom_out(page: ReviewPage) -> None:
    """So do the wheel and a pinch. Two fingers pan, as does a drag with Space held."""
    page.eye.zoom(0.8)


@command("view.turn", "Turn the view", "Shift+R", "rotate-right")
def turn(page: ReviewPage) -> None:
    """A quarter clockwise, for a camera that is mounted sideways. Marks and exports do not turn."""
    page.eye.orient(page.eye.orientation.turned())


def _is_mirrored(page: ReviewPage) -> bool:
    return page.eye.orientation.mirrored


@command("view.mirror", "Mirror the view", "Shift+M", "flip-horizontal", checked=_is_mirrored)
def mirror(page: ReviewPage) -> None:
    """Left to right. Marks and exports are not mirrored."""
    page.eye.orient(page.eye.orientation._replace(mirrored=not _is_mirrored(page)))


def _hides_overlay(editor: Editor) -> bool:
    return editor.hides_overlay


@command("view.hide-overlay", "Hide the overlay", "Shift+V", checked=_hides_overlay, starts_group=True)
def hide_overlay(editor: Editor) -> None:
    """Or hold V for a glance."""
    editor.pick(hides_overlay=not editor.hides_overlay)


def _shows_outlines(editor: Editor) -> bool:
    return editor.appearance.outline_only


@command("view.outlines", "Outlines only", "W", "shape-outline", checked=_shows_outlines)
def outlines(editor: Editor) -> None:
    """Draw only the edges of what is masked."""
    editor.set_appearance(outline_only=not editor.appearance.outline_only)


def _shows_disagreement(editor: Editor) -> bool:
    return editor.shows_disagreement


@command("view.disagreement", "Disagreement with the proposal", "Shift+W", checked=_shows_disagreement)
def disagreement(editor: Editor) -> None:
    """Show where this frame's mask differs from the proposal. A click there adopts the proposal."""
    editor.shows_disagreement = not editor.shows_disagreement
    editor.reset()


def _shows_sliders(page: ReviewPage) -> bool:
    return not page.appearance.isHidden()


@command("view.adjust", "Brightness, contrast and opacity", "I", "contrast-circle", checked=_shows_sliders)
def adjust(page: ReviewPage) -> None:
    """Sliders under the picture. Only what you see changes."""
    page.appearance.setVisible(page.appearance.isHidden())


def _lifts(editor: Editor) -> bool:
    return editor.appearance.lifts_iris


@command("view.lift", "Brighten dark irises", "Shift+I", "brightness-auto", checked=_lifts)
def lift(editor: Editor) -> None:
    """Show every iris at about mid-grey. Only what you see changes."""
    editor.set_appearance(lifts_iris=not editor.appearance.lifts_iris)


def _shows_clusters(page: ReviewPage) -> bool:
    return not page.clusters.isHidden()


@command(
    "view.clusters",
    "Clustering",
    "Ctrl+K",
    "scatter-plot-outline",
    checked=_shows_clusters,
    starts_group=True,
)
def clusters(page: ReviewPage) -> None:
    """The paper's clusters and features, and proposals by them."""
    page.clusters.setVisible(page.clusters.isHidden())


def _is_by_similarity(page: ReviewPage) -> bool:
    return page.matrix.by_similarity


@command("view.order", "Order the matrix by similarity", "Y", checked=_is_by_similarity)
def order(page: ReviewPage) -> None:
    """Put alike frames together, in place of their order in time."""
    page.matrix.by_similarity = not page.matrix.by_similarity
    page.matrix.arrange()


@command("view.dark-theme", "Dark theme", "Ctrl+T", checked=theme.is_dark, needs="nothing", starts_group=True)
def dark_theme() -> None:
    """Switch between light and dark."""
    QSettings().setValue("dark", not theme.is_dark())
    theme.apply_theme()
