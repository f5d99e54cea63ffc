"""Pictures as a notebook shows them."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import PurePath

from . import _native
from ._errors import Error

SIDE = 160
MOST_SHOWN = 100


def gallery(pictures: Sequence[tuple[str, str]]) -> str:
    """HTML for paths and their captions. The thumbnails are part of it."""
    figures = "".join(_figure(path, caption) for path, caption in pictures[:MOST_SHOWN])
    more = f"<p>and {len(pictures) - MOST_SHOWN} more</p>" if len(pictures) > MOST_SHOWN else ""
    figures = figures or "no pictures"
    return f'<div style="display:flex;flex-wrap:wrap;gap:8px">{figures}</div>{more}'


def _figure(path: str, caption: str) -> str:
    try:
        jpeg = b64encode(_native.thumbnail(path, SIDE)).decode()
        picture = f'<img alt="" src="data:image/jpeg;base64,{jpeg}">'
    except Error:
        picture = "cannot be opened"
    text = path.encode(errors="replace").decode()
    return (
        f'<figure title="{escape(text)}" style="margin:0;width:{SIDE}px;text-align:center">'
        f'<div style="height:{SIDE}px;display:grid;place-items:center">{picture}</div>'
        '<figcaption class="tex2jax_ignore mathjax_ignore"'
        ' style="font-size:12px;overflow-wrap:anywhere">'
        f"{escape(caption)}<br>{escape(PurePath(text).name)}</figcaption></figure>"
    )
