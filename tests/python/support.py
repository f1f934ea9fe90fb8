"""What the tests share."""

import json
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

from distributed import Client, LocalCluster

COMMAND = Path(sysconfig.get_path("scripts")) / "restab"

#: Only ends a test that hangs. No test depends on how fast anything is.
PATIENCE = 120

#: No run of it ever ends.
ENDLESS = "var x: bool\nrule flip: true -> x := not x\nlegitimate false"

#: The arguments of a simulation that would take centuries.
FOR_EVER = {"max_steps": 10**18, "runs": 2, "seed": 0}


def command(*arguments, **options):
    return subprocess.run(
        [COMMAND, *arguments], capture_output=True, text=True, timeout=PATIENCE, **options
    )


def printed(line):
    return [json.loads(row) for row in command(*line.split(" "), "--json").stdout.splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def loopback(workers):
    """A client of a Dask scheduler and so many worker processes, on this machine alone."""
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            # Even without a dashboard it serves a few pages, by default on every interface.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            death_timeout=PATIENCE,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
