"""Checks on stored values, which may come from another person's file. Each raises `ValueError`."""

from typing import Any

FAR = 1e6  # pixels: no coordinate or radius is meant to be this large


def number(value: Any, low: float = -FAR, high: float = FAR) -> float:
    """`value` itself, if it is a number from `low` to `high`. NaN is not."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"a number from {low:g} to {high:g} was expected")
    return value


def whole_number(value: Any, low: int, high: int) -> int:
    if not isinstance(number(value, low, high), int):
        raise ValueError("a whole number was expected")
    return int(value)


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
