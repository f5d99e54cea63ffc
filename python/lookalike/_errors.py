"""The package's exceptions and its warning."""

import operator
import sys
import warnings
from collections.abc import Sequence


class Error(Exception):
    """A job could not be done. The message names the cause and the cure."""


class NotFoundError(Error, FileNotFoundError):
    """A named file, folder or index does not exist."""


class StorageError(Error, OSError):
    """The system refused to read or write something."""


class PictureError(Error, ValueError):
    """A picture could not be read."""


class UsageError(Error, ValueError):
    """A request cannot be met as it stands, such as an unknown method or a bad value."""


class ModelError(Error):
    """A model or the weights of `subject` are missing, damaged or unsuited."""


class IndexFormatError(Error):
    """An index is damaged, or comes from a later release."""


class LookalikeWarning(UserWarning):
    """A file was skipped or only partly read, or a job is waiting."""


def warn(message: str) -> None:
    """Warn at the line that called the package. Control characters in names are escaped."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("lookalike."):
        frame, level = frame.f_back, level + 1
    shown = "".join(each if each.isprintable() else repr(each)[1:-1] for each in message)
    warnings.warn(shown, LookalikeWarning, stacklevel=level)


def pass_over(errors: Sequence[tuple[int, Exception]], count: int, *, strict: bool) -> None:
    """Warn of the unreadable ones among `count` pictures, each given with its place.

    As for the program, a misspelt name or a lone bad picture is an error instead.
    """
    for place, error in errors:
        if strict or len(errors) == count or isinstance(error, NotFoundError):
            if count > 1:
                error.add_note(f"It is picture {place} of {count}, counting from 0.")
            raise error
    for place, error in errors:
        warn(f"skipped picture {place}: {error}")


def at_least(least: int, name: str, value: int) -> int:
    """The value of a whole number that has a lower bound."""
    if operator.index(value) < least:
        raise UsageError(f"`{name}` is {value}; give at least {least}")
    return value
