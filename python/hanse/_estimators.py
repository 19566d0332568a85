"""Classifiers that follow scikit-learn's conventions."""

import tempfile
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from hanse import _core
from hanse._model import Model, fit
from hanse._options import Option, settings_file
from hanse._tables import File, as_table

_LABEL = "(label)"
_SEEDS = 2**31


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]  # scikit-learn has no annotations.
    options: Mapping[str, Option] | None
    random_state: int | np.random.RandomState | None
    _passed_on: ClassVar[tuple[str, ...]]
    """The parameters that are options of the same name."""

    @abstractmethod
    def _train(self, table: pa.Table, options: dict[str, Option]) -> Model: ...

    def fit(self, X: Any, y: Any) -> Self:
        """X may hold text, dates and missing values if it is a data frame. The greater of y's two classes is fraud."""
        table = self._table_of(X, reset=True)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_consistent_length(table, y)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise ValueError(f"Only binary classification is supported. y has {len(classes)} class(es)")
        own = {name: getattr(self, name) for name in self._passed_on}
        options = _joined({"label": _LABEL, "seed": self._seed(), **own}, self.options or {})
        self.model_ = self._train(table.append_column(_LABEL, pa.array(labels)), options)
        self.classes_ = classes
        self.threshold_ = self.model_.threshold
        return self

    def predict_proba(self, X: Any) -> npt.NDArray[np.float64]:
        check_is_fitted(self, "model_")
        fraud = self.model_.score(self._table_of(X, reset=False), progress=False)["score"].to_numpy()
        return np.column_stack([1 - fraud, fraud])

    def predict(self, X: Any) -> npt.NDArray[Any]:
        """The likelier class. Fraud is rare, so an alert is better raised from the probability `threshold_`."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])

    def _table_of(self, X: Any, *, reset: bool) -> pa.Table:
        if isinstance(X, pd.DataFrame) or hasattr(X, "__arrow_c_stream__"):
            table = as_table(X)
            names = X.columns if isinstance(X, pd.DataFrame) else table.column_names
            validate_data(self, pd.DataFrame(columns=names), reset=reset, skip_check_array=True)
        else:
            table = as_table(
                validate_data(self, X, reset=reset, dtype=[float, np.float32], ensure_all_finite="allow-nan")
            )
        by_place = range(1, self.n_features_in_ + 1)
        return table.rename_columns([str(name) for name in getattr(self, "feature_names_in_", by_place)])

    def _seed(self) -> int | None:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(_SEEDS))
        return self.random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags


class FraudClassifier(_Classifier):
    """One bank's own model, without noise: `hanse fit` as an estimator.

    A parameter that is None has the command's default. `start` is a model to refine, and `options` holds any further
    options of hanse.fit(). After fitting, `model_` is the hanse.Model and `threshold_` its threshold.
    """

    _passed_on = ("model", "sampling", "sample_size", "cascade")

    def __init__(
        self,
        model: str | None = None,
        *,
        sampling: str | None = None,
        sample_size: int | None = None,
        cascade: bool | None = None,
        start: Model | File | None = None,
        options: Mapping[str, Option] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.model = model
        self.sampling = sampling
        self.sample_size = sample_size
        self.cascade = cascade
        self.start = start
        self.options = options
        self.random_state = random_state

    def _train(self, table: pa.Table, options: dict[str, Any]) -> Model:
        return fit(table, start=self.start, progress=False, **options)


class PrivateFraudClassifier(_Classifier):
    """The model that `banks` banks would train on these rows, each adding its noise within the budget `epsilon`.

    The rows are in one place and give the schema, so the model shows what privacy costs and is not a private release.
    A parameter that is None has the default of `hanse simulate`, and `options` holds any further ones. Without a
    `random_state` the noise is secret.
    """

    _passed_on = ("model", "epsilon", "banks", "mechanism", "delta")

    def __init__(
        self,
        model: str | None = None,
        *,
        epsilon: float = 1.0,
        banks: int | None = None,
        mechanism: str | None = None,
        delta: float | None = None,
        options: Mapping[str, Option] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.model = model
        self.epsilon = epsilon
        self.banks = banks
        self.mechanism = mechanism
        self.delta = delta
        self.options = options
        self.random_state = random_state

    def _train(self, table: pa.Table, options: dict[str, Option]) -> Model:
        with (
            tempfile.TemporaryDirectory(prefix="hanse-") as ledgers,
            settings_file(_joined({"repeats": 1, "out": ledgers}, options)) as settings,
        ):
            return Model(_core.fit_privately(table, settings, None))


def _joined(parameters: Mapping[str, Option], options: Mapping[str, Option]) -> dict[str, Any]:
    given = {name: value for name, value in parameters.items() if value is not None}
    for name in given.keys() & options.keys():
        raise ValueError(f"options holds {name}, which the estimator sets itself")
    return {**options, **given}
