"""Errors that callers are meant to catch."""


class UserError(Exception):
    """Bad input, with a message for the person who gave it."""


class ProjectBusyError(UserError):
    """Another window or script is editing the project."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that reports to it."""
