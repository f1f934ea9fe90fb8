"""Proofs for every size, and the check of their certificates."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import RESTAB, build, header, measure, row

CASES = [
    "dining",
    "dining-original",
    "herman",
    "beauquier",
    "token-mutex-weak -p m=3",
    "token-mutex-sync -p m=3",
    "dijkstra-three-state --daemon distributed",
    "dijkstra-four-state --daemon distributed",
    "hoepman --graph ring:3..+2",
    "matching --graph path:2..",
    "coloring",
    "independent-set",
]


def run() -> None:
    build()
    header("`restab prove`", "Time", "Memory", "`--verify`")
    for line in CASES:
        with TemporaryDirectory() as folder:
            certificate = Path(folder) / "proof.json"
            found = measure(
                [RESTAB, "prove", *line.split(), "--certificate", certificate, "--json"]
            )
            verified = measure([RESTAB, "prove", "--verify", certificate, "--json"])
        times = [f"{each.seconds:.2f} s" for each in (found, verified)]
        row(f"`{line}`", times[0], f"{found.megabytes:.0f} MB", times[1])
