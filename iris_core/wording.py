"""Small things that messages share."""

import io
import sys


def survive_any_console() -> None:
    """Names can hold any letter, and a console such as Windows's cp1251 cannot."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def counted(count: int, noun: str) -> str:
    """Such as "1 frame" and "1,200 frames"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
