"""Fitting and scoring from Python give what the commands give, whatever holds the rows."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import hanse


def parquet_of(frame, folder):
    frame.to_parquet(folder / "rows.parquet", index=False, row_group_size=1000)
    return folder / "rows.parquet"


def arrow_of(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


HOLDERS = {
    "pandas": lambda frame, _: frame,
    "pandas with nullable types": lambda frame, _: frame.convert_dtypes(),
    "pandas with objects": lambda frame, _: frame.astype(object),
    "Polars": lambda frame, _: pl.from_pandas(frame),
    "PyArrow": lambda frame, _: arrow_of(frame),
    "a stream that runs once": lambda frame, _: arrow_of(frame).to_reader(max_chunksize=700),
    "NumPy records": lambda frame, _: frame.to_records(index=False),
    "Parquet": parquet_of,
}


@pytest.fixture(scope="module")
def model_file(command, csv, tmp_path_factory):
    out = tmp_path_factory.mktemp("fit")
    command("fit", csv, "--label", "fraud", "--seed", 3, "--sampling", "under", "--out", out)
    return out / "model.json"


@pytest.fixture(scope="module")
def model(model_file):
    return hanse.Model.load(model_file)


@pytest.fixture(scope="module")
def scores(command, model_file, csv):
    return pd.read_csv(io.StringIO(command("score", model_file, csv).stdout))["score"]


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_table_gives_the_model_and_scores_that_the_command_gives_for_its_csv(holder, frame, model, scores, tmp_path):
    assert hanse.fit(HOLDERS[holder](frame, tmp_path), "fraud", seed=3, sampling="under").text == model.text
    assert model.score(HOLDERS[holder](frame, tmp_path), keep="payment_id")["score"].tolist() == scores.tolist()


def test_an_arrays_columns_are_named_like_those_of_a_file_without_a_header(frame, tmp_path):
    array = frame[["amount", "age", "fraud"]].to_numpy()
    np.savetxt(tmp_path / "bare.csv", array, delimiter=",", fmt="%.2f")
    assert hanse.fit(array, "3").text == hanse.fit(tmp_path / "bare.csv", "3", header=False).text


def test_bins_and_a_numbered_class_read_as_in_a_csv_file(frame, tmp_path):
    binned = pd.DataFrame({"amount": pd.qcut(frame["amount"], 4), "class": frame["fraud"] + 1})
    binned.to_csv(tmp_path / "binned.csv", index=False)
    assert hanse.fit(binned, "class", positive=2).text == hanse.fit(tmp_path / "binned.csv", "class", positive="2").text


def test_scores_keep_a_frames_index_and_its_columns_types(model, frame):
    scored = model.score(frame, keep=["payment_id", "at"])
    pd.testing.assert_frame_equal(scored.drop(columns="score"), frame[["payment_id", "at"]])
    assert model.score(frame.iloc[:0]).empty


def test_a_files_kept_cells_stay_as_they_were_written(model_file, frame, tmp_path):
    notes = ["007", "=1+1", "", "NA", 'a "b",\nc']
    frame.head(5).assign(note=notes).to_csv(tmp_path / "noted.csv", index=False)
    assert hanse.score(model_file, tmp_path / "noted.csv", keep="note")["note"].tolist() == notes


def test_reasons_and_the_onnx_file_are_those_of_the_commands(command, model, model_file, frame, csv, tmp_path):
    written = pd.read_csv(io.StringIO(command("score", model_file, csv, "--reasons=2").stdout), dtype=str)
    explained = model.score(frame, reasons=2).reset_index(drop=True)
    assert explained[["reason_1", "value_2"]].equals(written[["reason_1", "value_2"]])
    assert explained["contribution_1"].equals(written["contribution_1"].astype(float))
    command("export", model_file, "--onnx", tmp_path / "model.onnx")
    assert model.to_onnx() == (tmp_path / "model.onnx").read_bytes()


def test_metrics_are_those_of_scikit_learn(model, frame, scores):
    metrics = model.evaluate(frame, compare="amount")
    assert metrics.loc["model", "average_precision"] == pytest.approx(average_precision_score(frame["fraud"], scores))
    assert metrics.loc["amount", "roc_auc"] == pytest.approx(roc_auc_score(frame["fraud"], frame["amount"]))


def test_a_shared_model_is_refined_as_the_command_refines_it(command, model, model_file, frame, csv, tmp_path):
    command("fit", csv, "--start", model_file, "--model", "logistic", "--out", tmp_path)
    assert hanse.fit(frame, start=model, model="logistic").text == (tmp_path / "model.json").read_text()


def test_a_fit_pickles_with_its_coefficients(frame):
    fitted = hanse.fit(frame, "fraud", plain=True)
    copy = pickle.loads(pickle.dumps(fitted))
    assert copy.score(frame).equals(fitted.score(frame))
    assert copy.coefficients.loc["amount", "value"] > 0
    assert (copy.origin, copy.guarantee, copy.columns) == ("local", None, ["abroad", "age", "amount", "at", "channel"])


def test_a_model_is_saved_for_its_owner_and_never_over_another_file(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").stat().st_mode & 0o077 == 0
    with pytest.raises(hanse.Error, match="exists"):
        model.save(tmp_path / "model.json")


def test_threads_share_a_model(model, frame, scores):
    with ThreadPoolExecutor(4) as pool:
        assert all(each["score"].tolist() == scores.tolist() for each in pool.map(model.score, [frame] * 8))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lable": "fraud"}, "^lable is not a known setting"),
        ({"label": "fraude"}, "fraude"),
        ({"label": "fraud", "model": "deep"}, "^model .*logistic"),
        ({"label": "fraud", "seed": -1}, "^seed is -1"),
        ({"label": "fraud", "epsilon": 1}, "^epsilon has no meaning"),
        ({"label": "fraud", "ignore": ['a"\nb']}, "column"),
    ],
)
def test_a_bad_option_is_an_error_that_names_it(frame, options, message):
    with pytest.raises(hanse.Error, match=message):
        hanse.fit(frame, **options)


def test_bad_data_is_an_ordinary_exception(model, frame, tmp_path):
    with pytest.raises(TypeError, match="data is a list"):
        model.score([1, 2])
    with pytest.raises(ValueError, match="two dimensions"):
        model.score(np.zeros(3))
    with pytest.raises(hanse.Error, match="absent.csv"):
        model.score(tmp_path / "absent.csv")
    with pytest.raises(hanse.Error, match="amount"):
        model.score(frame.drop(columns="amount"))
    with pytest.raises(hanse.Error, match="a lot"):
        model.score(frame.head(2).assign(amount=[1.5, "a lot"]))
    with pytest.raises(hanse.Error, match="cannot use the model"):
        hanse.Model("{}")


def test_a_broken_parquet_file_is_named(model, frame, tmp_path):
    path = parquet_of(frame, tmp_path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(hanse.Error, match="rows.parquet"):
        model.score(path)
