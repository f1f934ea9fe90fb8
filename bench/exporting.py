"""Export every built-in algorithm, and confirm that Storm finds restab's value for it."""

from __future__ import annotations

import math
import shlex
import subprocess
from pathlib import Path

import checking
import harness
from harness import RESTAB

#: These start in their target, so a goal is set for them.
GOALS = {
    "dining-forever": "count(p in processes: p.eats) == 1",
    "fair-token": "count(p in processes: p.fair) == 1",
}
GRAPHS = {"token-mutex": "ring:2", "dijkstra-four-state": "path:4", "subtree-sizes": "path:3"}
DAEMONS = [
    "central",
    "distributed",
    "synchronous",
    "locally-central",
    "bounded:1",
    "random-central",
    "random-distributed",
]
SETTINGS = [(daemon, "steps") for daemon in DAEMONS] + [
    (daemon, cost) for daemon in ("distributed", "random-central") for cost in ("moves", "rounds")
]


def run() -> None:
    harness.build("--bin", "restab")
    harness.header("Algorithm", "Finite values that agree", "Unbounded in both")
    for name in sorted(path.stem for path in (harness.ROOT / "algorithms").glob("*.stab")):
        # What is stable under a bounded daemon is no set of configurations.
        stable = "legitimate stable" in harness.measure([RESTAB, "show", name]).output
        settings = [each for each in SETTINGS if not (stable and each[0].startswith("bounded"))]
        finite = [compare(name, daemon, cost) for daemon, cost in settings]
        harness.row(f"`{name}`", str(finite.count(True)), str(finite.count(False)))


def compare(name: str, daemon: str, cost: str) -> bool:
    """Stop unless the two tools agree, and tell whether the value is finite."""
    graph = GRAPHS.get(name, "ring:3")
    problem = [name, "--graph", graph, "--daemon", daemon, "--cost", cost]
    problem += ["--to", GOALS[name]] if name in GOALS else []
    # A false verdict has exit status 1, and still a report.
    command: list[str | Path] = [RESTAB, "check", *problem, "--json"]
    ours = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    theirs = checking.storm(checking.Case(shlex.join(problem), "dd-sparse", "sound"))
    return math.isfinite(checking.confirm(shlex.join(problem), ours, theirs.output))
