"""One table of a paper beside ours, and the runs behind it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from harness import IMAGES, Table, lookalike

# Figures within this many points of each other count as the same.
NEAR = 2.0

Rows = dict[str, dict[str, Any]]


@functools.cache
def run(command: str) -> list[dict[str, Any]]:
    """The JSON lines of a command, in which the image sets go by their names."""
    sets = {folder.name: folder for folder in IMAGES.iterdir()}
    return lookalike(*(sets.get(word, word) for word in command.split()))


@dataclass
class Finding:
    """A table that is being filled in."""

    title: str
    about: str
    columns: Sequence[str]
    same_data: bool = True
    rows: list[list[str]] = field(default_factory=list)
    claims: dict[str, bool] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)
    gaps: list[float] = field(default_factory=list)

    def run(self, command: str) -> list[dict[str, Any]]:
        """Run a command, and list it under the table."""
        if command not in self.commands:
            self.commands.append(command)
        return run(command)

    def evaluate(self, arguments: str) -> Rows:
        """The rows of `evaluate`, by their specs."""
        return {row["method"]: row for row in self.run(f"evaluate {arguments}")}

    def beside(self, rate: float, percent: float) -> str:
        """A cell with our rate and the paper's percentage."""
        self.gaps.append(100 * rate - percent)
        return f"{100 * rate:.1f} ({percent:.1f})"

    def verdict(self) -> str:
        if not self.same_data:
            return "data differ"
        near = sum(abs(gap) <= NEAR for gap in self.gaps)
        word = "reproduces" if near == len(self.gaps) else "reproduces in part"
        word = word if 2 * near >= len(self.gaps) else "does not reproduce"
        reach = f"{min(self.gaps):+.1f} to {max(self.gaps):+.1f}"
        return f"{word}: {near} of {len(self.gaps)} figures, ours {reach}"

    def markdown(self) -> str:
        about = f"**{self.verdict().capitalize()}.** {self.about}"
        claims = "".join(
            f"- {'Holds' if holds else 'Does not hold'}: {claim}.\n"
            for claim, holds in self.claims.items()
        )
        commands = "".join(f"lookalike {command}\n" for command in self.commands)
        table = Table(self.title, about, self.columns, self.rows).markdown()
        return f"{table}\n{claims}\n```sh\n{commands}```\n"


def rising(values: Sequence[float]) -> bool:
    """Whether no value is below the one before."""
    return list(values) == sorted(values)
