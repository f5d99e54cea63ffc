"""The folder of a sharded index: `shards.json`, and an ordinary index for each shard."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .._errors import IndexFormatError

FILE_NAME = "shards.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Layout:
    """What all shards share. `complete` is false until the first build has ended."""

    shards: int
    method: str
    model_hash: str | None
    complete: bool = False

    @staticmethod
    def read(folder: Path) -> Layout | None:
        """The layout of the index in a folder, if there is one."""
        file = folder / FILE_NAME
        if not file.exists():
            return None
        try:
            fields = json.loads(file.read_bytes())
            if fields.pop("version") > FORMAT_VERSION:
                raise IndexFormatError(f"{file} comes from a later release; upgrade lookalike")
            return Layout(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise IndexFormatError(f"{file} is damaged; restore it from a backup") from error

    def write(self, folder: Path) -> None:
        """Write it, whole or not at all."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = folder / f"{FILE_NAME}.new"
        draft.write_text(json.dumps({"version": FORMAT_VERSION, **asdict(self)}))
        draft.replace(folder / FILE_NAME)

    def folders(self, folder: Path) -> list[Path]:
        """The folder of each shard."""
        return [folder / f"{shard:05}" for shard in range(self.shards)]
