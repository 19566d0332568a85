"""Each feature of Hanse as a piece of work to time, with its peers."""

import contextlib
import io
import itertools
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import peer_work as peer
from fit_peers import FOREST_TREES, LINEAR, PEERS
from payments import Payments
from python_call import run
from sets import HANSE

import hanse

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "e2e")]

from conftest import Hanse  # noqa: E402
from pilot import BANKS, Pilot  # noqa: E402

DEFAULT_SWEEP = [0.1, 0.25, 0.5, 1, 2, 4, 8] * 5
MOST_EXPERIMENT_ROWS = 20_000  # An experiment is dozens of the fits that are timed here one by one.
LABEL = ["--label", "fraud"]
ONE_RUN = ["--epsilon", "1", "--repeats", "1", "--no-refine"]
LOG_COLUMNS: dict[str, Any] = {"account": "account", "date": "date", "amount": "amount"}
LOG_FLAGS = [f"--{role}={name}" for role, name in LOG_COLUMNS.items()]

Work = Callable[[], object]


class Peer(NamedTuple):
    name: str
    work: Work
    scale: float = 1  # Above 1 where only a part of the work is done.


class Feature(NamedTuple):
    name: str
    ours: Work
    peers: tuple[Peer, ...] = ()
    prepare: Work = lambda: None  # Not timed.


class Bench:
    """The features on one size of table. Models, logs and daemons are made when a feature first needs them."""

    def __init__(self, data: Payments, stack: contextlib.ExitStack) -> None:
        self.data, self.stack = data, stack
        self.names = (data.folder / f"out{number}" for number in itertools.count())
        self.model = cache(lambda kind: self.output("fit", data.csv, *LABEL, "--model", kind) / "model.json")
        self.peer_model = cache(lambda kind: peer.fit(next(iter(PEERS[kind].values()))(), data.frame))
        self.simulation = cache(lambda: self.output("simulate", data.csv, *LABEL, "--no-refine"))
        roles = [*LABEL, "--customer=account", "--time=date", "--behaviour"]
        self.log_schema = cache(lambda: self.output("schema", data.log, *roles))

    def output(self, *words: object, flag: str = "--out") -> Path:
        run(*words, flag, out := next(self.names))
        return out

    def command(self, *words: object) -> Work:
        return partial(self.output, *words)

    def with_models(self, name: str, kind: str, ours: Callable[[Path], object], theirs: Any, data: Any) -> Feature:
        library = "XGBoost" if kind == "boosted" else "scikit-learn"
        beside = Peer(f"pandas, {library}", lambda: theirs(self.peer_model(kind), data))
        return Feature(
            name, lambda: ours(self.model(kind)), (beside,), lambda: (self.model(kind), self.peer_model(kind))
        )

    def private_peer(self, data: Any, epsilons: list[float]) -> tuple[Peer]:
        return (Peer("diffprivlib", partial(peer.private_sweep, data, epsilons)),)

    def learners(self, kind: str, work: Callable[[Any, Any], object], data: Any) -> tuple[Peer, ...]:
        prefix = "" if kind == "boosted" else "scikit-learn, "
        return tuple(Peer(prefix + name, partial(work, make(), data)) for name, make in PEERS[kind].items())

    def forest(self, ours: Work) -> Feature:
        """The peer's forest takes minutes, so a few trees are timed, without the reading, and scaled up."""
        model = PEERS["forest"]["scikit-learn"]()
        matrix, scale = cache(lambda: peer.matrix(self.data.frame)), model.n_estimators / FOREST_TREES
        model.set_params(n_estimators=FOREST_TREES)
        trees = Peer(f"scikit-learn, from {FOREST_TREES} trees", lambda: model.fit(*matrix()), scale)
        return Feature("fit forest", ours, (trees,), matrix)

    def simulations(self) -> Iterator[Feature]:
        csv, parquet = self.data.csv, self.data.parquet
        one_run, private = partial(self.command, "simulate", csv, *LABEL, *ONE_RUN), self.private_peer(csv, [1])
        yield Feature("simulate default", self.command("simulate", csv, *LABEL), self.private_peer(csv, DEFAULT_SWEEP))
        yield Feature("simulate logistic", one_run(), private)
        yield Feature("simulate coefficients", one_run("--share=coefficients"), private)
        yield Feature("simulate secure-aggregation", one_run("--secure-aggregation"), private)
        ours = self.command("simulate", parquet, *LABEL, *ONE_RUN)
        yield Feature("simulate parquet", ours, self.private_peer(parquet, [1]))
        boosters = self.learners("boosted", peer.pooled, csv)
        yield Feature("simulate boosted", one_run("--model=boosted", "--mechanism=gaussian"), boosters)
        for kind in "svm", "lda", "qda", "forest":
            yield Feature(f"simulate {kind}", one_run("--model", kind, "--mechanism=gaussian"))
        yield Feature("simulate self-train", one_run("--self-train", "--labelled=0.1"))
        yield Feature("simulate cascade", one_run("--cascade"))

    def fits(self) -> Iterator[Feature]:
        csv, parquet = self.data.csv, self.data.parquet
        fit = partial(self.command, "fit", csv, *LABEL)
        for kind in *LINEAR, "boosted":
            yield Feature(f"fit {kind}", fit("--model", kind), self.learners(kind, peer.fit, csv))
        yield self.forest(fit("--model=forest"))
        yield Feature("fit parquet", self.command("fit", parquet, *LABEL), self.learners("logistic", peer.fit, parquet))
        yield Feature("fit mvc", fit("--sampling=mvc"), self.learners("logistic", peer.fit, csv))
        smote = Peer("imbalanced-learn", partial(peer.fit_after_smote, csv))
        yield Feature("fit smote", fit("--sampling=smote"), (smote,))
        self_training = Peer("scikit-learn", partial(peer.self_train, csv))
        yield Feature("fit self-train", fit("--self-train", "--labelled=0.1"), (self_training,))
        yield Feature("fit cascade", fit("--cascade"))
        start = partial(self.model, "logistic")
        yield Feature("fit start", lambda: self.output("fit", csv, "--start", start()), prepare=start)
        if len(self.data.frame) <= MOST_EXPERIMENT_ROWS:
            for name, *flags in ["sampling"], ["cascade"], ["self-training", "--models=lda"]:
                yield Feature(f"experiment {name}", self.command("experiment", name, csv, *LABEL, *flags))

    def scoring(self) -> Iterator[Feature]:
        csv = self.data.csv
        for name, kind, data, theirs, (command, *flags) in [
            ("score logistic", "logistic", csv, peer.score, ["score"]),
            ("score boosted", "boosted", csv, peer.score, ["score"]),
            ("score parquet", "logistic", self.data.parquet, peer.score, ["score"]),
            ("score reasons", "boosted", csv, peer.reasons, ["score", "--reasons"]),
            ("evaluate", "logistic", csv, peer.evaluate, ["evaluate"]),
        ]:
            yield self.with_models(name, kind, partial(run_with_model, command, [data, *flags]), theirs, data)
        trees = partial(self.model, "boosted")
        yield Feature("export", lambda: self.output("export", trees(), flag="--onnx"), prepare=trees)
        yield Feature("card", lambda: self.output("card", trees(), "--test", csv), prepare=trees)

    def other_commands(self) -> Iterator[Feature]:
        csv, log = self.data.csv, self.data.log
        imports = Peer(
            "Python, importing pandas", partial(subprocess.check_call, [sys.executable, "-c", "import pandas"])
        )
        yield Feature("start-up", partial(run, "--version"), (imports,))
        yield Feature("schema", self.command("schema", csv, *LABEL), (Peer("pandas", partial(peer.read, csv)),))
        dbscan = Peer("scikit-learn", partial(peer.recurring, log))
        yield Feature("recurring", partial(run, "recurring", log, *LOG_FLAGS), (dbscan,))
        yield Feature(
            "profile", partial(run, "profile", log, *LOG_FLAGS), (Peer("Polars", partial(peer.profile, log)),)
        )
        windows = Peer("Polars", partial(peer.features, log))
        yield Feature(
            "features", lambda: run("features", self.windows_schema, log), (windows,), lambda: self.windows_schema
        )
        yield Feature("features with series", lambda: run("features", self.log_schema(), log), prepare=self.log_schema)
        yield Feature("audit verify", lambda: run("audit", "verify", self.audit_log), prepare=self.simulation)
        yield Feature("audit report", lambda: self.output("audit", "report", self.audit_log), prepare=self.simulation)

    @cached_property
    def windows_schema(self) -> Path:
        """Without the feature that finds recurring payments, which the peer lacks."""
        tables = self.log_schema().read_text().split("[[feature]]")
        (path := next(self.names)).write_text("[[feature]]".join(each for each in tables if '"recurring"' not in each))
        return path

    @property
    def audit_log(self) -> Path:
        return next(Path(self.simulation()).glob("banks/*/audit.jsonl"))

    @cached_property
    def pilot(self) -> Any:
        """A coordinator and three daemons, each with a third of the rows and no release tick."""
        (root := next(self.names)).mkdir()
        pilot = Pilot(Hanse(HANSE), root)
        self.stack.callback(close_quietly, pilot)
        (root / "schema.toml").write_text(self.data.schema)
        for number, name in enumerate(BANKS):
            bank = pilot.bank(name, {"policy.budget": 1000})
            self.data.frame[number :: len(BANKS)].to_csv(bank.folder / "data.csv", index=False)
        pilot.start()
        return pilot

    def jobs(self) -> Iterator[Feature]:
        def submit() -> None:
            self.output("job", "submit", self.pilot.job_file(epsilon=1), "--config", self.pilot.analyst.config)

        def call() -> None:
            hanse.Analyst(self.pilot.analyst.config).submit(epsilon=1).results(progress=False)

        in_memory = (Peer("diffprivlib, with no network", partial(peer.private_sweep, self.data.frame, [1])),)
        yield Feature("job", submit, in_memory, lambda: self.pilot)
        yield Feature("python job", call, in_memory, lambda: self.pilot)

    def calls(self) -> Iterator[Feature]:
        frame, log = self.data.frame, self.data.log_frame
        simulate = partial(hanse.simulate, frame, "fraud", epsilon=1, repeats=1, refine=False, progress=False)
        yield Feature("python simulate", simulate, self.private_peer(frame, [1]))
        fit = partial(hanse.fit, frame, "fraud", progress=False)
        yield Feature("python fit", fit, self.learners("logistic", peer.fit, frame))
        for name, theirs in ("score", peer.predict), ("evaluate", peer.evaluate):
            yield self.with_models(f"python {name}", "logistic", partial(call_model, name, frame), theirs, frame)
        for name, library in ("recurring", "scikit-learn"), ("profile", "Polars"):
            ours = partial(getattr(hanse, name), log, **LOG_COLUMNS, progress=False)
            yield Feature(f"python {name}", ours, (Peer(library, partial(getattr(peer, name), log)),))

    def features(self) -> Iterator[Feature]:
        return itertools.chain(
            self.simulations(), self.fits(), self.scoring(), self.other_commands(), self.calls(), self.jobs()
        )


def run_with_model(command: str, words: list[object], model: Path) -> None:
    run(command, model, *words)


def call_model(method: str, frame: Any, model: Path) -> None:
    getattr(hanse.Model.load(model), method)(frame, progress=False)


def close_quietly(pilot: Any) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        pilot.close()
