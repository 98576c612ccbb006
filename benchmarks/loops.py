"""Loops inside a `tf.function`, on Levada and on TensorFlow: `python -m benchmarks.loops [ROUNDS [SECONDS]]`.

PEER_PYTHON names a Python that has TensorFlow. Both run `loop_runner.py` unchanged, in turn, and must agree.
"""

import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

RUNNER = str(Path(__file__).with_name("loop_runner.py"))


def _run(*command: str) -> dict[str, list[float]]:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def main(rounds: str = "3", seconds: str = "1") -> None:
    pythons = [sys.executable, "-m", "levada", "run"], [os.environ["PEER_PYTHON"]]
    results = [[_run(*python, RUNNER, seconds) for python in pythons] for _ in range(int(rounds))]
    print("| Milliseconds | Levada | TensorFlow | Ratio |\n|---|---|---|---|")
    for name in results[0][0]:
        if not math.isclose(*(side[name][1] for side in results[0]), rel_tol=1e-3):
            raise SystemExit(f"The results of {name!r} differ: {[side[name][1] for side in results[0]]}.")
        ours, theirs = (statistics.median(pair[side][name][0] for pair in results) for side in (0, 1))
        print(f"| {name} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
