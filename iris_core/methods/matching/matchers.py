"""The matchers that a user can name."""

from iris_core.errors import UserError
from iris_core.methods.matching.gabor import GABOR
from iris_core.methods.matching.learnt import LEARNT
from iris_core.methods.matching.matcher import Matcher

MATCHERS: dict[str, Matcher] = {"learnt": LEARNT, "gabor": GABOR}
MATCHER_TITLES = {"learnt": "Learnt code", "gabor": "Log-Gabor code, the classic reference"}
DEFAULT_MATCHER = "learnt"


def matcher_named(name: str) -> Matcher:
    if name not in MATCHERS:
        raise UserError(f"Unknown matcher {name!r}: choose from {', '.join(MATCHERS)}.")
    return MATCHERS[name]
