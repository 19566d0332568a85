"""Simulations from Python: their results, their progress and Ctrl-C."""

import html
import json
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import hanse

SWEEP = {"epsilon": np.array([0.5, 2]), "repeats": 2, "seed": np.int64(7), "refine": False}
FLAGS = ["--label", "fraud", "--epsilon", "0.5,2", "--repeats", 2, "--seed", 7, "--no-refine"]


@pytest.fixture(scope="module")
def results(frame):
    return hanse.simulate(frame, "fraud", **SWEEP)


def test_a_frame_and_its_csv_give_the_same_results_under_one_seed(results, command, csv, tmp_path):
    command("simulate", csv, *FLAGS, "--out", tmp_path)
    assert results.table.equals(hanse.Results(tmp_path).table)
    runs = json.loads((tmp_path / "results.json").read_text())["runs"]
    assert results.runs["average_precision"].tolist() == [run["metrics"]["average_precision"] for run in runs]
    assert results.model(2, repeat=1).text == (tmp_path / runs[-1]["model"]).read_text()


def test_test_rows_may_be_a_frame(frame, tmp_path):
    training, test = frame.iloc[:3000], frame.iloc[3000:]
    test.to_csv(tmp_path / "test.csv", index=False)
    by_file = hanse.simulate(training, "fraud", test=tmp_path / "test.csv", **SWEEP)
    assert hanse.simulate(training, "fraud", test=test, **SWEEP).table.equals(by_file.table)


def test_a_model_must_be_chosen_among_several(results):
    assert results.model(0.5).guarantee["epsilon"] == 0.5
    with pytest.raises(hanse.Error, match=r"2 runs match: choose from epsilon \[0.5, 2.0\]"):
        results.model()


def test_a_sweep_takes_lists_of_methods_and_secure_aggregation(frame):
    methods = {"model": ["logistic", "lda"], "mechanism": ["laplace", "gaussian"], "secure_aggregation": True}
    results = hanse.simulate(frame, "fraud", **methods, epsilon=1, repeats=1, refine=False)
    assert len(results.runs) == 4 and "secure_aggregation" in results.record
    assert results.model(model_kind="lda", mechanism="gaussian").guarantee["mechanism"] == "gaussian"


def test_a_models_card_is_that_of_the_command(results, command, tmp_path):
    command("card", results.folder / results.runs["model"].iloc[0], "--out", tmp_path / "card.html")
    assert results.model(0.5).card().html == (tmp_path / "card.html").read_text()


def test_a_card_measures_a_frame_and_refuses_another_models_results(results, frame):
    alone = hanse.fit(frame, "fraud")
    assert f"{alone.evaluate(frame)['average_precision'].item():.3f}" in alone.card(test=frame).html
    with pytest.raises(hanse.Error):
        alone.card(results=results.folder)


def test_a_notebook_gets_the_report_in_a_frame_of_its_own(results):
    assert html.unescape(results._repr_html_().split('"')[1]) == results.report
    assert "not a private release" in repr(results)


def test_temporary_results_go_with_their_object_and_saved_ones_stay(frame, tmp_path):
    results = hanse.simulate(frame, "fraud", epsilon=1, repeats=1, refine=False)
    folder, saved = results.folder, results.save(tmp_path / "kept")
    del results
    assert not folder.exists()
    assert len(saved.runs) == 1
    with pytest.raises(hanse.Error, match="already holds results"):
        hanse.simulate(frame, "fraud", out=saved.folder)


def test_an_intact_log_gives_its_spending_and_an_edited_one_an_error(results, tmp_path):
    bank, log = next(iter(results.save(tmp_path / "copy").audit_logs.items()))
    audit = hanse.verify_audit(log)
    assert (audit.bank, audit.budget) == (bank, 2 * (0.5 + 2))
    assert 0 < audit.spent <= audit.budget
    assert bank in audit.statement()
    lines = log.read_text().splitlines(keepends=True)
    log.write_text("".join(lines[:5] + lines[6:]))
    with pytest.raises(hanse.Error, match="is not intact"):
        hanse.verify_audit(log)


def test_progress_comes_on_the_callers_thread_and_its_exception_leaves_nothing_behind(frame, tmp_path):
    threads = set()

    def give_up(stage):
        threads.add(threading.current_thread())
        if stage.startswith("Training"):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        hanse.simulate(frame, "fraud", repeats=100, out=tmp_path / "out", progress=give_up)
    assert threads == {threading.current_thread()}
    assert not (tmp_path / "out").exists()


def test_another_thread_can_supply_the_rows_that_a_call_waits_for(csv, tmp_path):
    os.mkfifo(tmp_path / "pipe")

    def supply():
        with (tmp_path / "pipe").open("w") as pipe:  # This returns only once the call has begun.
            pipe.writelines(csv.read_text().splitlines(keepends=True))

    threading.Thread(target=supply, daemon=True).start()
    assert hanse.fit(tmp_path / "pipe", "fraud").text == hanse.fit(csv, "fraud").text


@pytest.mark.parametrize("call", ["simulate(repeats=100, progress=tell)", "fit(many, 'fraud', **SLOW, progress=tell)"])
def test_ctrl_c_ends_a_long_call_and_python_goes_on(call, csv):
    script = f"""
import hanse, pandas, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
many = pandas.concat([pandas.read_csv({str(csv)!r})] * 100)
SLOW = dict(model="forest", cascade=True, undersamples=100)
def tell(stage):
    global told
    told = time.process_time()
    print(stage, flush=True)
try:
    hanse.{call}
except KeyboardInterrupt:
    used, before = time.process_time(), -1
    while used - before > 0.01:
        time.sleep(0.5)
        used, before = time.process_time(), used
    assert used - told < 5, "the work went on"  # In seconds of the processor.
    print("then", len(hanse.fit(many.head(1000), "fraud").score(many.head(3))))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[0].endswith("then 3\n")
    assert process.returncode == 0


def test_the_packages_command_is_the_program_and_reads_parquet(command, frame, csv, tmp_path):
    frame.to_parquet(tmp_path / "rows.parquet", index=False)
    packaged = [sys.executable, "-m", "hanse", "schema", "--label", "fraud"]
    done = subprocess.run([*packaged, tmp_path / "rows.parquet"], capture_output=True, text=True, check=True)
    assert done.stdout == command("schema", csv, "--label", "fraud").stdout
    refused = subprocess.run([*packaged, tmp_path / "absent"], capture_output=True, text=True)
    assert (refused.returncode, refused.stderr) == (
        1,
        command.refusal("schema", tmp_path / "absent", "--label", "fraud"),
    )
