"""`restab symmetry`, and the universal algorithm against the size of the network."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from harness import RESTAB, ROOT, build, header, measure, row

GENERATOR = ROOT / "target" / "release" / "census"

#: No search is needed on these, so the time is that of refinement and of the output.
LARGE = ["path:1000001", "tree:1000000", "barabasi-albert:1000000,2", "path:1000000"]

UNIVERSAL = [
    family.format(n) for family in ("ring:{}", "barabasi-albert:{},2") for n in (25, 50, 100)
]


def symmetry() -> None:
    build("--package", "restab", "--package", "handwritten")
    header("`restab symmetry`", "Time", "Memory")
    for graph in LARGE:
        ours = measure([RESTAB, "symmetry", graph], repeats=3)
        row(f"`{graph}`", f"{ours.seconds:.2f} s", f"{ours.megabytes:.0f} MB")
    generated = measure([GENERATOR, "9"], repeats=5)
    header("Connected graphs on 9 nodes", "Generating", "Generating and both sigmas", "Ratio")
    for title, flags in (("All cores", []), ("One thread", ["--threads", "1"])):
        command: list[str | Path] = [RESTAB, "symmetry", "connected:9", "--json", *flags]
        if len(measure(command).output.splitlines()) != int(generated.output):
            sys.exit(f"{generated.output} graphs were generated, and restab has another number")
        # Reading 76 MB from a pipe would take a core of its own.
        ours = measure(["sh", "-c", '"$@" >/dev/null', "sh", *command], repeats=5)
        times = [f"{each.seconds:.2f} s" for each in (generated, ours)]
        row(title, *times, f"{ours.seconds / generated.seconds:.1f}")


def universal() -> None:
    build("--package", "restab")
    header("`universal-mutex` on", "Rounds", "Moves", "Time", "Memory")
    for graph in UNIVERSAL:
        flags = ["--runs", "1", "--seed", "1", "--json"]
        ours = measure([RESTAB, "simulate", "universal-mutex", "--graph", graph, *flags])
        counts = [f"{json.loads(ours.output)[cost]['max']:,}" for cost in ("rounds", "moves")]
        row(f"`{graph}`", *counts, f"{ours.seconds:.1f} s", f"{ours.megabytes:.0f} MB")
