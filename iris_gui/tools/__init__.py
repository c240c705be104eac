"""Each tool, with its gesture."""

from iris_gui.tools.boundaries import CIRCLES, ELLIPSE, FREE_OUTLINE, LID
from iris_gui.tools.masking import BRUSH, CLASS_ERASER, ERASER, FILL, GLINT_BRUSH, LASH_BRUSH, LASSO, ONE_CLICK

__all__ = ["BRUSH", "CIRCLES", "TOOLS"]

TOOLS = (
    CIRCLES,
    ELLIPSE,
    FREE_OUTLINE,
    LID,
    ONE_CLICK,
    LASH_BRUSH,
    GLINT_BRUSH,
    BRUSH,
    LASSO,
    FILL,
    ERASER,
    CLASS_ERASER,
)
