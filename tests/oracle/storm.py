"""Answer tests/oracle/export.rs with what Storm's sparse engine finds.

Each line of input is a mode of bench/storm_peer.py and the path of a model. The answer is a line
with `values` and the value of each initial state, or with `error` and the cause.
"""

import signal
import sys
from pathlib import Path

import storm_peer

for line in sys.stdin:
    mode, path = line.rstrip("\n").split(" ", 1)
    # A solver that does not end would otherwise hang the tests.
    signal.alarm(120)
    try:
        model, result = storm_peer.check(Path(path), "sparse", mode)
        print("\nvalues", *(result.get_value(state) for state in model.initial_states), flush=True)
    except RuntimeError as error:
        print("\nerror", repr(error), flush=True)
    signal.alarm(0)
