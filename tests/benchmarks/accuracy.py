#!/usr/bin/python3
"""accuracy.py SETS_DIR [flags of hanse simulate]: average precision at ε = 1 on each set, over 10 runs."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from sets import FLAGS, precisions_in, simulate_command


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in FLAGS:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "out"
            flags = ["--epsilon", "1", "--repeats", "10", *sys.argv[2:]]
            subprocess.run(simulate_command(Path(sys.argv[1]), name, out, flags), check=True, capture_output=True)
            scores = precisions_in(out)
        print(f"{name:10} {statistics.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})", flush=True)


if __name__ == "__main__":
    main()
