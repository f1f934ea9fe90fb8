"""What a call from Python costs over the command, on the cases of the other benchmarks."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import time
from typing import Any

import anonymous
import checking
import simulating
from harness import RESTAB, ROOT, build, header, measure, python_with, row

TINY = [
    "check herman --graph ring:3",
    "simulate herman --graph ring:3 --runs 10 --seed 1",
    "sweep check herman --graph ring:3,5",
    "symmetry ring:4",
]

LARGE = [
    *(f"check {case.arguments}" for case in checking.STANDARD),
    *(f"simulate {arguments} --runs {runs} --seed 1" for arguments, _, runs in simulating.CASES),
    f"symmetry {anonymous.LARGE[0]}",
]

#: Each case is repeated for about this many seconds, and at least five times.
SECONDS = 4


def call(line: str) -> Any:
    """Make the call that a command line stands for."""
    import restab

    name, *words = line.split()
    inputs: list[str] = []
    options: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        if word == "-p":
            options.setdefault("params", {}).update([next(rest).split("=")])
        elif word.startswith("--") and word != "--graph":
            options[word.removeprefix("--")] = next(rest)
        elif word != "--graph":
            inputs.append(word)
    return getattr(restab, name)(*inputs, **options)


def compare(line: str) -> None:
    """Take turns, so that a change in the machine's speed falls on both."""
    command = [str(RESTAB), *line.split()]
    printed = measure([*command, "--json"]).output.splitlines()[0]
    data = call(line).to_dict()
    if json.loads(printed) != data.get("rows", [data])[0]:
        sys.exit(f"{line}: the command and the call differ")
    commands: list[float] = []
    calls: list[float] = []
    while len(calls) < 5 or sum(commands) + sum(calls) < SECONDS:
        commands.append(measure(command).seconds)
        start = time.perf_counter()
        call(line)
        calls.append(time.perf_counter() - start)
    theirs, ours = statistics.median(commands), statistics.median(calls)
    more = f"{(ours - theirs) * 1e3:+.2f} ms" if line in TINY else f"{ours / theirs - 1:+.1%}"
    row(f"`{line}`", f"{theirs * 1e3:.2f} ms", f"{ours * 1e3:.2f} ms", more)


def run() -> None:
    build("--package", "restab")
    os.environ["CARGO_TARGET_DIR"] = str(ROOT / "target")
    subprocess.run([python_with(str(ROOT)), __file__], check=True)


if __name__ == "__main__":
    header("`restab`", "Command", "Call from Python", "Difference")
    for case in LARGE + TINY:
        compare(case)
