"""Parquet files and folders that PyArrow wrote, against the CSV that pandas writes of the same rows."""

import datetime
import decimal
import json

import numpy as np
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

ROWS = 20_000
ROLES = ["--label", "fraud", "--id", "id", "--time", "when"]


@pytest.fixture(scope="module")
def table():
    draw = np.random.default_rng(1)
    fraud = draw.random(ROWS) < 0.05
    cents = draw.lognormal(7 + fraud, 1).astype(int)
    seconds = np.sort(draw.integers(1_700_000_000, 1_730_000_000, ROWS))

    def with_nulls(values, kind=None):
        return pa.array(values, kind, mask=draw.random(ROWS) < 0.03)

    def words(*choices):
        return draw.choice(choices, ROWS).tolist()

    return pa.table(
        {
            "id": np.arange(ROWS, dtype=np.uint64) + 2**63,
            "account": draw.integers(0, 200, ROWS, dtype=np.int16),
            "when": pa.array(seconds * 10**9 + 7000, pa.timestamp("ns", "America/New_York")),
            "settled": with_nulls(seconds * 1000, pa.timestamp("ms")),
            "opened": with_nulls([datetime.date(1960, 1, 1) + datetime.timedelta(int(cent % 9000)) for cent in cents]),
            "amount": pa.array([decimal.Decimal(int(cent)).scaleb(-2) for cent in cents], pa.decimal128(18, 2)),
            "balance": with_nulls([decimal.Decimal(int(cent)) / -7000 // 1 for cent in cents], pa.decimal256(50, 10)),
            "distance": with_nulls(draw.normal(fraud, 1).astype(np.float32)),
            "velocity": np.where(draw.random(ROWS) < 0.1, np.nan, draw.normal(fraud, 2)),
            "mcc": with_nulls(draw.choice([5411, 5812, 6011], ROWS)),
            "channel": with_nulls(words("web", "shop", "Überweisung")).dictionary_encode(),
            "shop": with_nulls(words("a", "a name longer than twelve bytes"), pa.string()).cast(pa.string_view()),
            "city": with_nulls(words("Köln", "Lübeck, Hanse"), pa.large_string()),
            "nothing": pa.nulls(ROWS),
            "batch": np.arange(ROWS) // 1700,
            "fraud": fraud,
        }
    )


@pytest.fixture(scope="module")
def forms(table, tmp_path_factory):
    """The CSV file first."""
    root = tmp_path_factory.mktemp("forms")
    frame = table.to_pandas(integer_object_nulls=True)
    frame.to_csv(root / "rows.csv", index=False)
    pq.write_table(table, root / "rows.parquet", row_group_size=7001, compression="zstd")
    for batch, rows in frame.groupby("batch"):
        folder = root / "mixed" / f"batch={batch}"
        folder.mkdir(parents=True)
        (folder / ".part-0.crc").write_bytes(b"crc\0")
        if batch % 2:
            rows.drop(columns="batch").to_csv(folder / "part-0.csv.gz", index=False)
        else:
            part = table.slice(rows.index[0], len(rows)).drop_columns("batch")
            pq.write_table(part.select(part.column_names[::-1]), folder / "part-0")
    (root / "mixed" / "_SUCCESS").touch()
    return [root / name for name in ("rows.csv", "rows.parquet", "mixed")]


def test_every_form_gives_the_same_sums_and_so_the_same_seeded_model(hanse, forms, tmp_path):
    outcomes = []
    for path in forms:
        out = tmp_path / path.name
        hanse("simulate", path, *ROLES, "--epsilon", 8, "--repeats", 1, "--seed", 1, "--out", out)
        run = json.loads((out / "results.json").read_text())["runs"][0]
        model = json.loads((out / run["model"]).read_text())
        scores = hanse("score", out / run["model"], path, "--keep", "id,when,amount,channel,mcc").stdout
        outcomes.append((model["schema"], model["scorer"], run["metrics"], scores.splitlines()))
    assert outcomes[0][2]["average_precision"] > 0.1
    assert len(outcomes[0][3]) == ROWS + 1
    assert outcomes[1:] == [outcomes[0]] * 2


def test_every_form_gives_the_same_recurring_payments(hanse, forms):
    flags = ["--account", "account", "--date", "when", "--amount", "amount", "--keep", "id"]
    expected, *others = (hanse("recurring", path, *flags).stdout.splitlines() for path in forms)
    assert len(expected) == ROWS + 1
    assert others == [expected] * 2


def test_a_folder_from_arrows_own_writer_keeps_its_keys(hanse, tmp_path):
    shops = ["a/b = c", None, "50% off"] * 20
    rows = pa.table({"x": np.arange(60) / 2, "shop": shops, "fraud": [0, 1] * 30})
    pyarrow.dataset.write_dataset(
        rows, tmp_path / "rows", format="parquet", partitioning=["shop"], partitioning_flavor="hive"
    )
    hanse("fit", tmp_path / "rows", "--label", "fraud", "--model", "logistic", "--out", tmp_path / "fit")
    lines = hanse("score", tmp_path / "fit/model.json", tmp_path / "rows", "--keep", "x,shop").stdout.splitlines()
    found = {float(x): shop or None for x, shop, _ in (line.split(",") for line in lines[1:])}
    assert found == {row / 2: shop for row, shop in enumerate(shops)}


def test_sparks_old_timestamps_reach_the_year_9999(hanse, tmp_path):
    ends = [datetime.datetime.fromisoformat(text) for text in ("9999-12-31 23:00", "2024-01-01")] * 20
    rows = pa.table({"ends": ends, "fraud": [0, 1] * 20})
    pq.write_table(rows, tmp_path / "rows", use_deprecated_int96_timestamps=True, store_schema=False)
    hanse("fit", tmp_path / "rows", "--label", "fraud", "--model", "logistic", "--out", tmp_path / "fit")
    scores = hanse("score", tmp_path / "fit/model.json", tmp_path / "rows", "--keep", "ends").stdout
    assert scores.splitlines()[1].startswith("9999-12-31 23:00:00,")


def test_a_nested_column_is_named_and_can_be_left_out(hanse, tmp_path):
    pq.write_table(pa.table({"x": [1.5, 2], "tags": [[1], []], "fraud": [0, 1]}), tmp_path / "rows")
    assert '"tags": the column holds lists' in hanse.refusal("schema", tmp_path / "rows", "--label", "fraud")
    assert 'name = "x"' in hanse("schema", tmp_path / "rows", "--label", "fraud", "--ignore", "tags").stdout


def test_a_damaged_file_is_refused_by_name(hanse, forms, tmp_path):
    whole = forms[1].read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:100] + bytes(len(whole) // 2) + whole[100 + len(whole) // 2 :]):
        (tmp_path / "bad.parquet").write_bytes(damaged)
        assert f"cannot read {tmp_path}/bad.parquet" in hanse.refusal("schema", tmp_path / "bad.parquet", *ROLES)
