"""What a search takes and gives."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, Self, SupportsIndex, TypeAlias, overload

from ._errors import at_least
from ._gallery import gallery

Region: TypeAlias = tuple[int, int, int, int]
HitFields: TypeAlias = tuple[int, str, float, float, bool, int, int]


class Options(NamedTuple):
    """The arguments of `Index.search`, in the order that the native module reads them."""

    k: int
    method: str | None
    within: str | None
    rerank: bool
    exact: bool
    min_similarity: float
    include_self: bool
    region: Region | None


def checked(region: Region) -> Region:
    """A region of whole pixels."""
    left, top, width, height = (at_least(0, "region", number) for number in region)
    return left, top, width, height


class Hit(NamedTuple):
    """A picture that a search found. It can be used wherever a path can."""

    rank: int
    """Its place, from 1."""
    path: str
    score: float
    """What the ranking is by: 0 to 1, never rising with rank."""
    similarity: float
    """Its likeness to the query before re-ranking, which reads the same across queries."""
    offline: bool
    width: int
    height: int

    def __fspath__(self) -> str:
        return self.path

    def _repr_html_(self) -> str:
        return Hits([self])._repr_html_()


# Unlike `Hit._make`, this runs no Python code for each hit.
_hit = partial(tuple.__new__, Hit)


class Hits(list[Hit]):
    """Hits, best first. A notebook shows them as pictures."""

    @classmethod
    def _of(cls, fields: Iterable[HitFields]) -> Self:
        return cls(map(_hit, fields))

    @overload
    def __getitem__(self, at: SupportsIndex) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> Self: ...
    def __getitem__(self, at: SupportsIndex | slice) -> Hit | Self:
        if isinstance(at, slice):
            return type(self)(super().__getitem__(at))
        return super().__getitem__(at)

    def _repr_html_(self) -> str:
        return gallery([(hit.path, f"#{hit.rank}, {hit.score:.3f}") for hit in self])
