"""python -m hanse.spark: `hanse participant run` and `check`, for a bank whose rows are on Spark."""

import argparse
import signal
import sys
import threading

from hanse._core import Error
from hanse.spark import check_participant, run_participant


def main() -> None:
    parser = argparse.ArgumentParser("python -m hanse.spark", description="A bank's daemon, with its rows on Spark")
    parser.add_argument("command", choices=["run", "check"])
    parser.add_argument("-c", "--config", default="participant.toml", help="the settings file")
    arguments = parser.parse_args()
    try:
        (_run if arguments.command == "run" else _check)(arguments.config)
    except Error as error:
        sys.exit(f"hanse: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(config: str) -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    run_participant(config, stop=stop)


def _check(config: str) -> None:
    findings = check_participant(config)
    for subject, passed, text in findings:
        print(f"{'ok' if passed else 'FAILED':<6} {subject}: {text}")
    if failed := [finding.subject for finding in findings if not finding.passed]:
        raise Error(f"the check failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
