"""A scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._images import Images, Name, each_of
from ._method import Method, describe, method_of
from ._pixels import ValueRange

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.exceptions import NotFittedError
except ImportError as missing:
    raise ImportError("`Describer` needs scikit-learn: pip install scikit-learn") from missing

__all__ = ["Describer"]


class Describer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns pictures into vectors, as the first step of a `Pipeline`.

    `fit` fits the method's codebooks, unless it has none or comes with a model. An unreadable
    picture is an exception, as few estimators take NaN.
    """

    def __init__(
        self,
        method: str | Method = "look",
        *,
        model: Name | None = None,
        value_range: ValueRange | None = None,
    ) -> None:
        self.method = method
        self.model = model
        self.value_range = value_range

    def fit(self, X: Images, y: object = None) -> Self:
        """Fit on these pictures. `y` is ignored."""
        method = method_of(self.method, self.model)
        self.method_ = method.fit(X, value_range=self.value_range) if method.needs_model else method
        return self

    def transform(self, X: Images) -> NDArray[np.float32]:
        """A row for each picture."""
        return describe(each_of(X), self._fitted(), value_range=self.value_range, strict=True)

    def fit_transform(self, X: Images, y: object = None) -> NDArray[np.float32]:
        """Fit and transform. `X` may be a generator."""
        if method_of(self.method, self.model).needs_model:
            X = list(each_of(X))
        return self.fit(X).transform(X)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """`describer0`, `describer1` and so on."""
        return np.array([f"describer{at}" for at in range(self._fitted().dimensions)], object)

    def _fitted(self) -> Method:
        method: Method = getattr(self, "method_", None) or method_of(self.method, self.model)
        if method.needs_model:
            raise NotFittedError(f"`{method.spec}` has codebooks; call `fit` first")
        return method

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "method_") or not method_of(self.method, self.model).needs_model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags
