"""Results that have the fields of the program's JSON lines."""

import json
import os
from base64 import b64decode
from collections.abc import Iterable
from typing import Any

from ._errors import warn
from ._gallery import gallery

PATH_FIELDS = ("path", "moved_to", "from", "to")


class Record(dict[str, Any]):
    """A dictionary whose fields can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Group(Record):
    """A picture and its copies: `files`, with the one to keep first, and the `reason` for that."""

    def _repr_html_(self) -> str:
        captions = (" ".join([file.relation, *file.edits]) for file in self.files)
        return gallery(list(zip((file.path for file in self.files), captions, strict=True)))


def parse(text: str) -> Any:
    """JSON with records for objects, and with paths that open even if they are not UTF-8."""
    return json.loads(text, object_hook=_record)


def warn_of(skipped: Iterable[Record]) -> None:
    """Name each skipped file."""
    for file in skipped:
        warn(f"skipped {file.path}: {file.reason}")


def _record(fields: dict[str, Any]) -> Record:
    for name in PATH_FIELDS:
        if name in fields and isinstance(fields.get(f"{name}_bytes"), str):
            fields[name] = os.fsdecode(b64decode(fields.pop(f"{name}_bytes")))
    return Record(fields)
