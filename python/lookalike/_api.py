"""The names of the package."""

from ._errors import (
    Error,
    IndexFormatError,
    LookalikeWarning,
    ModelError,
    NotFoundError,
    PictureError,
    StorageError,
    UsageError,
)
from ._hits import Hit, Hits
from ._images import Image
from ._index import Index
from ._method import Method, describe, methods, set_threads, set_weights
from ._pictures import decode, encode, pictures_in, read
from ._pixels import to_pixels
from ._records import Group, Record
from ._workbench import Classifier, Comparison, Dataset, cross_validate, evaluate

__all__ = [
    "Classifier",
    "Comparison",
    "Dataset",
    "Error",
    "Group",
    "Hit",
    "Hits",
    "Image",
    "Index",
    "IndexFormatError",
    "LookalikeWarning",
    "Method",
    "ModelError",
    "NotFoundError",
    "PictureError",
    "Record",
    "StorageError",
    "UsageError",
    "cross_validate",
    "decode",
    "describe",
    "encode",
    "evaluate",
    "methods",
    "pictures_in",
    "read",
    "set_threads",
    "set_weights",
    "to_pixels",
]
