"""An analyst's jobs on a running consortium."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from hanse import _core
from hanse._display import Progress, shown
from hanse._options import Option, settings_file
from hanse._results import Results
from hanse._tables import File


@dataclass(frozen=True)
class Job:
    """A job that the coordinator holds. It goes on when this process ends."""

    config: Path
    id: str

    def status(self) -> dict[str, Any]:
        """Its state, detail, analyst, description and banks."""
        return _core.list_jobs(self.config, self.id)[0]

    def cancel(self) -> dict[str, Any]:
        """Ends the job, frees what it had reserved, and returns its status."""
        return _core.cancel_job(self.config, self.id)

    def results(self, out: File | None = None, *, progress: Progress = None) -> Results:
        """Waits for the job and fetches its files, or raises why it did not finish. Ctrl-C only ends the wait."""
        results = Results(out)
        with shown(progress) as show:
            _core.finish_job(self.config, self.id, results.folder, show)
        return results


class Analyst:
    """Asks the coordinator that an analyst's settings file names.

    A job is given as a TOML file, as its keys, or as both, where the keys take precedence.
    """

    def __init__(self, config: File) -> None:
        self.config = Path(config).absolute()

    def plan(self, file: File | None = None, **options: Option) -> pd.DataFrame:
        """What the job would cost each bank, beside what the bank has left. It spends nothing."""
        with settings_file(_keys_of(file) | options) as settings:
            return pd.DataFrame(_core.plan_job(self.config, settings)).set_index("bank")

    def submit(self, file: File | None = None, **options: Option) -> Job:
        """Queues the job and returns at once."""
        with settings_file(_keys_of(file) | options) as settings:
            return self.job(_core.submit_job(self.config, settings)["id"])

    def job(self, id: str) -> Job:
        if not id:
            raise _core.Error("a job's id cannot be empty: jobs() lists them")
        return Job(self.config, id)

    def jobs(self) -> pd.DataFrame:
        """A line for each job."""
        columns = ["id", "state", "detail", "analyst", "description", "banks"]
        return pd.DataFrame(_core.list_jobs(self.config, ""), columns=columns).set_index("id")


def _keys_of(file: File | None) -> dict[str, Option]:
    return {} if file is None else tomllib.loads(Path(file).read_text(encoding="utf-8-sig"))
