"""The View menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings

from iris_gui import theme
from iris_gui.commands.table import command
from iris_gui.dialogs.settings import LookDialog

if TYPE_CHECKING:
    from iris_gui.window import Window


@command(
    "View", "Zoom to the iris", "Z", "image-filter-center-focus", checked=lambda window: window.page.eye.follows_iris
)
def zoom_to_iris(window: Window) -> None:
    """Frame the iris, in this frame and the next."""
    window.page.eye.follow_iris(not window.page.eye.follows_iris)


@command("View", "Fit the picture", "0", "fit-to-screen-outline")
def fit(window: Window) -> None:
    """Show the whole picture and the whole unwrap."""
    window.page.eye.follow_iris(False)
    window.page.unwrap.reframe()


@command("View", "Zoom in", "Ctrl++ Ctrl+=", repeats=True)
def zoom_in(window: Window) -> None:
    """The wheel zooms too. Hold Space and drag to pan."""
    window.page.eye.zoom(1.25)


@command("View", "Zoom out", "Ctrl+-", repeats=True)
def zoom_out(window: Window) -> None:
    """The wheel zooms too. Hold Space and drag to pan."""
    window.page.eye.zoom(0.8)


@command("View", "Hide the overlay", "Shift+V", checked=lambda window: window.editor.hides_overlay, starts_group=True)
def hide_overlay(window: Window) -> None:
    """Or hold V for a glance."""
    window.editor.pick(hides_overlay=not window.editor.hides_overlay)


@command("View", "Outlines only", "W", "shape-outline", checked=lambda window: window.editor.look.outline_only)
def outlines(window: Window) -> None:
    """Draw only the edges of what is masked."""
    window.editor.set_look(outline_only=not window.editor.look.outline_only)


@command("View", "Disagreement with the proposal", "Shift+W", checked=lambda window: window.editor.shows_disagreement)
def disagreement(window: Window) -> None:
    """Show where this frame's mask differs from the proposal."""
    window.editor.shows_disagreement = not window.editor.shows_disagreement
    window.editor.reset()


@command("View", "Brightness, contrast and opacity…", "I", "contrast-circle")
def adjust(window: Window) -> None:
    """Only what you see changes."""
    LookDialog(window, window.editor).open()


@command(
    "View",
    "Clustering",
    "Ctrl+K",
    "scatter-plot-outline",
    checked=lambda window: not window.page.clusters.isHidden(),
    starts_group=True,
)
def clusters(window: Window) -> None:
    """The paper's clusters and features, and proposals by them."""
    window.page.clusters.setVisible(window.page.clusters.isHidden())


@command("View", "Order the matrix by similarity", "Y", checked=lambda window: window.page.matrix.by_similarity)
def order(window: Window) -> None:
    """Put alike frames together, in place of their order in time."""
    window.page.matrix.by_similarity = not window.page.matrix.by_similarity
    window.page.matrix.arrange()


@command("View", "Dark theme", "Ctrl+T", checked=lambda window: theme.is_dark(), needs="nothing", starts_group=True)
def dark_theme(window: Window) -> None:
    """Switch between light and dark."""
    QSettings().setValue("dark", not theme.is_dark())
    theme.apply_theme()
    window.menus.paint_icons()
