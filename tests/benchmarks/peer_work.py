"""What a Python user would write in place of each of Hanse's features, with the fastest library known for it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import xgboost
from diffprivlib.models import LogisticRegression as PrivateLogisticRegression
from fit_peers import PEERS, scores
from imblearn.over_sampling import SMOTE
from sklearn import metrics
from sklearn.semi_supervised import SelfTrainingClassifier

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

import cylinder  # noqa: E402

BANKS = 3
WINDOWS = ["1d", "7d", "30d"]
REASONS = 3
logistic = PEERS["logistic"]["lbfgs"]


def read(data: Path | pd.DataFrame) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    return pd.read_parquet(data) if data.suffix == ".parquet" else pd.read_csv(data, engine="pyarrow")


def matrix(data: Path | pd.DataFrame) -> tuple[Any, Any]:
    """Standardised numbers and an indicator for each level, and the labels."""
    rows = read(data)
    numbers = rows.select_dtypes("number").drop(columns="fraud")
    levels = pd.get_dummies(rows.select_dtypes(exclude="number"))
    return np.hstack([((numbers - numbers.mean()) / numbers.std()).fillna(0), levels]), rows["fraud"].to_numpy()


def write(columns: dict[str, Any]) -> None:
    with open(os.devnull, "wb") as nowhere:
        pl.DataFrame(columns).write_csv(nowhere)


def fit(model: Any, data: Path | pd.DataFrame) -> Any:
    return model.fit(*matrix(data))


def fit_after_smote(data: Path) -> None:
    logistic().fit(*SMOTE().fit_resample(*matrix(data)))


def self_train(data: Path) -> None:
    """A tenth of the labels, and twenty iterations."""
    x, y = matrix(data)
    y = np.where(np.arange(len(y)) % 10 == 0, y, -1)
    SelfTrainingClassifier(logistic(), criterion="k_best", k_best=(y < 0).sum() // 20, max_iter=20).fit(x, y)


def held_out(data: Path | pd.DataFrame) -> tuple[Any, Any, Any, Any]:
    x, y = matrix(data)
    cut = len(y) * 7 // 10
    return x[:cut], y[:cut], x[cut:], y[cut:]


def private_sweep(data: Path | pd.DataFrame, epsilons: Sequence[float]) -> None:
    """For each ε, the mean of three banks' coefficients, measured on the held-out rows."""
    x, y, test_x, test_y = held_out(data)
    norm = float(np.sqrt(x.shape[1]))
    banks = list(zip(np.array_split(x, BANKS), np.array_split(y, BANKS), strict=True))
    for epsilon in epsilons:
        fits = [PrivateLogisticRegression(epsilon=epsilon, data_norm=norm).fit(*bank) for bank in banks]
        metrics.average_precision_score(test_y, test_x @ np.mean([each.coef_[0] for each in fits], axis=0))


def pooled(model: Any, data: Path) -> None:
    """One fit without privacy, measured on the held-out rows."""
    x, y, test_x, test_y = held_out(data)
    metrics.average_precision_score(test_y, scores(model.fit(x, y), test_x))


def predict(model: Any, data: Path | pd.DataFrame) -> Any:
    return model.predict_proba(matrix(data)[0])[:, 1]


def score(model: Any, data: Path) -> None:
    write({"score": predict(model, data)})


def reasons(model: Any, data: Path) -> None:
    """XGBoost's approximate contributions, which are much quicker than its Shapley values."""
    x, _ = matrix(data)
    parts = model.get_booster().predict(xgboost.DMatrix(x), pred_contribs=True, approx_contribs=True)
    columns = {"score": 1 / (1 + np.exp(-parts.sum(axis=1)))}
    rows = np.arange(len(x))
    for rank, top in enumerate(np.argsort(-parts[:, :-1])[:, :REASONS].T):
        columns |= {f"reason_{rank}": top, f"value_{rank}": x[rows, top], f"contribution_{rank}": parts[rows, top]}
    write(columns)


def evaluate(model: Any, data: Path | pd.DataFrame) -> None:
    x, y = matrix(data)
    chance = model.predict_proba(x)[:, 1]
    for metric in metrics.average_precision_score, metrics.roc_auc_score, metrics.brier_score_loss:
        metric(y, chance)
    metrics.confusion_matrix(y, chance > 0.5)


def recurring(data: Path | pd.DataFrame) -> None:
    log = read(data).astype({"date": "datetime64[s]"})
    found = (pd.Series(cylinder.cluster(rows).labels_, rows.index) for _, rows in log.groupby("account"))
    write({"series": pd.concat(found).sort_index().to_numpy()})


def read_log(data: Path | pd.DataFrame) -> pl.DataFrame:
    return pl.from_pandas(data) if isinstance(data, pd.DataFrame) else pl.read_csv(data, try_parse_dates=True)


def features(data: Path) -> None:
    """Those of --behaviour, but for `recurring`."""
    amount, date = pl.col("amount"), pl.col("date")
    history = {
        **{f"count_{days}": amount.is_not_null().cast(pl.Int32).rolling_sum_by("date", days) for days in WINDOWS},
        **{f"mean_{days}": amount.rolling_mean_by("date", days) for days in WINDOWS},
        "against_usual": amount / amount.rolling_mean_by("date", "90d", closed="left"),
        "since_last": date.diff().dt.total_seconds(),
    }
    own = {name: value.over("account") for name, value in history.items()}
    write(read_log(data).select(**own, weekend=date.dt.weekday() > 5).to_dict())


def profile(data: Path | pd.DataFrame) -> None:
    log = read_log(data).with_columns(month=pl.col("date").dt.truncate("1mo"), amount=pl.col("amount").abs())
    months = log.group_by("account", "month").agg(pl.len(), pl.max("amount"))
    months.group_by("month").len()
    months.group_by("account").agg(pl.max("len"), pl.max("amount"), usual=pl.median("len"))
    for column in log["amount"], months["len"]:
        column.describe()
