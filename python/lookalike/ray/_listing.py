"""Finding the pictures of many folders, on many workers."""

from pathlib import Path

from .. import _native
from .._errors import NotFoundError
from .._images import Names, paths_of
from .._records import Record, parse

MOST_TASKS = 256


def shares_of(sources: Names) -> list[list[str]]:
    """Folders and files, resolved here where `~` and `.` have their meaning, dealt out to tasks."""
    paths = sorted({Path(path).resolve() for path in paths_of(sources)})
    for path in paths:
        if not path.exists():
            raise NotFoundError(f"{path} does not exist; check the spelling")
    folders = set(paths)
    outermost = [str(path) for path in paths if folders.isdisjoint(path.parents)]
    return [outermost[first::MOST_TASKS] for first in range(min(MOST_TASKS, len(outermost)))]


def listed(share: list[str]) -> tuple[list[str], list[Record]]:
    """The pictures in a task's folders and files, and what was skipped."""
    _native.set_threads(1)
    paths, skipped = [], []
    for source in share:
        found, left = (
            _native.pictures_in(source, None) if Path(source).is_dir() else ([source], "[]")
        )
        paths += found
        skipped += parse(left)
    return paths, skipped
