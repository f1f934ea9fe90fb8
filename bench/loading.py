"""Loading a list of ten million edges, beside networkx."""

from __future__ import annotations

import json
import random
import sys
import tempfile
from pathlib import Path

from harness import RESTAB, build, header, measure, python_with, row

NODES, EDGES = 1_000_000, 10_000_000

#: What the nodes are, how a row is written, and the options that networkx reads it with.
CASES = [
    ("Numbers, with tabs", "{}\t{}\n", "nodetype=int"),
    ("Names, with commas", "host-{},host-{}\n", "delimiter=','"),
]

#: Every start is in the goal, so a run costs next to nothing.
IDLE = "network any var x: bool rule never: false -> skip goal true"

#: It leaves without freeing the graph, which takes seconds and is no part of reading.
PEER = """
import os, sys, networkx
graph = networkx.read_edgelist(sys.argv[1], {options})
print(graph.number_of_nodes(), graph.number_of_edges(), flush=True)
os._exit(0)
"""


def write_edges(path: Path, form: str) -> None:
    """Write random edges in no order, which is the worst case for the caches."""
    draw = random.Random(1).randrange
    with path.open("w") as file:
        for _ in range(EDGES):
            source = draw(NODES)
            file.write(form.format(source, (source + draw(1, NODES)) % NODES))


def run() -> None:
    build("--package", "restab")
    python = python_with("networkx==3.6.1")
    header("Ten million edges", "File", "networkx", "restab", "Time ratio", "Memory ratio")
    with tempfile.TemporaryDirectory() as folder:
        edges, idle = Path(folder, "edges.txt"), Path(folder, "idle.stab")
        idle.write_text(IDLE)
        for title, form, options in CASES:
            write_edges(edges, form)
            theirs = measure([python, "-c", PEER.format(options=options), edges])
            flags = ["--runs", "1", "--threads", "1", "--json"]
            ours = measure([RESTAB, "simulate", idle, "--graph", edges, *flags], repeats=3)
            result = json.loads(ours.output)
            if theirs.output.split() != [str(result["nodes"]), str(result["edges"])]:
                sys.exit(f"{title}: networkx counts {theirs.output}, and restab does not")
            costs = [f"{each.seconds:.1f} s, {each.megabytes:.0f} MB" for each in (theirs, ours)]
            ratios = [theirs.seconds / ours.seconds, theirs.megabytes / ours.megabytes]
            size = f"{edges.stat().st_size / 1e6:.0f} MB"
            row(title, size, *costs, *(f"{ratio:.0f}" for ratio in ratios))
