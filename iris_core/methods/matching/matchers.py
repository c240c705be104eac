"""The matchers that a user can name."""

from functools import cache

from iris_core.errors import UserError
from iris_core.methods import plugins
from iris_core.methods.matching.gabor import GABOR
from iris_core.methods.matching.learnt import LEARNT
from iris_core.methods.matching.matcher import Matcher
from iris_core.methods.matching.own import OwnMatcher

MATCHERS: dict[str, Matcher] = {"learnt": LEARNT, "gabor": GABOR}
DEFAULT_MATCHER = "learnt"


@cache
def matcher_named(name: str) -> Matcher:
    """Any but a built-in name imports someone's code, so it must come from the user, and never from a project."""
    if name in MATCHERS:
        return MATCHERS[name]
    if ":" not in name and name not in plugins.installed("matcher"):
        known = ", ".join([*MATCHERS, *plugins.installed("matcher")])
        raise UserError(f"Unknown matcher {name!r}: choose from {known}, or give your own as module:object.")
    return OwnMatcher(name)
