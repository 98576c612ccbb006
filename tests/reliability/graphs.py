"""The random-graph tester: `python -m tests.reliability.graphs FAMILY FIRST END [--guard-pages]`.

The family `all` takes the others in turn, each with its own seeds from 0. It prints each failing family and seed,
and at the end which primitives the graphs held. Seeds run in child processes, so that a crash counts as a failure.
"""

import argparse
import itertools
import multiprocessing
import os
import signal
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from levada.compiler import debugging
from levada.compiler.verifier import verify
from tests.compiler import (
    exact_graphs,
    exported_graphs,
    free_graphs,
    large_graphs,
    random_graphs,
    stateful_graphs,
    view_graphs,
)
from tests.compiler.guard_pages import GuardPages
from tests.support import Watched

FAMILIES = {
    "exact": exact_graphs.check,
    "smooth": random_graphs.check,
    "stateful": stateful_graphs.check,
    "views": view_graphs.check,
    "free": free_graphs.check,
    "large": large_graphs.check,
    "exported": exported_graphs.check,
}
TURNS = ["exact", "stateful", "exported"] * 5 + ["views", "smooth"] * 2 + ["large"] + ["free"] * 10
"""The cheap families come most often, and a third of the graphs have free sizes."""

MOST_SECONDS = 60
"""Of the processor's time, for one graph. It ends a compilation that has become exponential."""


def cases(family):
    """Each family and seed, in order."""
    seeds = defaultdict(itertools.count)
    return ((name, next(seeds[name])) for name in itertools.cycle(TURNS if family == "all" else [family]))


def outcome(family, seed, has_guard_pages):
    """What went wrong, if anything, the primitives that reached the compiler, and the seconds that it took."""
    seen, problem, start = set(), None, time.process_time()
    debugging.observers[:] = [verify, lambda graph: seen.update(type(x.primitive).__name__ for x in graph.nodes)]
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        FAMILIES[family](seed, GuardPages if has_guard_pages else Watched)
    except Exception as error:
        problem = f"{type(error).__name__}: {' '.join(str(error).split())[:240]}"
    return problem, seen, time.process_time() - start


def main(options):
    failures, seen, graphs, seconds, child = 0, Counter(), Counter(), Counter(), None
    for family, seed in itertools.islice(cases(options.family), options.first, options.end):
        child = child or ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
        try:
            problem, primitives, spent = child.submit(outcome, family, seed, options.guard_pages).result()
        except BrokenProcessPool:
            problem, primitives, spent, child = "the process crashed, or ran out of time", (), 0, None
        seen.update(primitives)
        graphs[family] += 1
        seconds[family] += spent
        if problem:
            failures += 1
            print(f"{family} {seed}: {problem}", flush=True)
    print("Graphs that held each primitive:", dict(seen))
    print(", ".join(f"{count} {family} in {seconds[family]:.0f} s" for family, count in graphs.items()))
    print(f"{failures} of {graphs.total()} failed.")
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=["all", *FAMILIES])
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int)
    parser.add_argument("--guard-pages", action="store_true", help="put a guard page against every buffer")
    with tempfile.TemporaryDirectory() as os.environ["LEVADA_CACHE_DIR"]:
        raise SystemExit(bool(main(parser.parse_args())))
