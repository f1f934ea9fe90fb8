"""A call lets other threads run, stops on Ctrl-C, and leaves the interpreter as it was."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import restab
from support import ENDLESS, FOR_EVER, PATIENCE, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and fork")

TOSSES = "x := random {0, 1};" * 22
MANY_COINS = f"var x: 0..20 rule r: x > 0 -> {{ {TOSSES} }} goal silent"

#: None of them ends by itself while a test waits.
LONG_CALLS = {
    "check": lambda: restab.check("herman", "ring:21", exact=True),
    "survey": lambda: restab.check("leader", "connected:2..7", ids="all"),
    "search": lambda: restab.check("dijkstra", "ring:30", search="1year"),
    "simulate": lambda: restab.simulate(ENDLESS, "ring:3", **FOR_EVER),
    "sweep": lambda: restab.sweep("simulate", ENDLESS, "ring:3..99", **FOR_EVER),
    "timed sweep": lambda: restab.sweep("simulate", ENDLESS, "ring:3", timeout="1year", **FOR_EVER),
    "diameter": lambda: restab.simulate("const d = diameter goal d > 0", "torus:700x700"),
    "coins": lambda: restab.check(MANY_COINS, "ring:5"),
    "symmetry": lambda: restab.symmetry("regular:2000,5", budget="1year"),
}


def is_idle():
    before = time.process_time()
    time.sleep(0.1)
    return time.process_time() - before < 0.002


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_the_work(name):
    def interrupt(start):
        # This thread gets nowhere unless the call has let go of the GIL.
        wait_until(lambda: time.process_time() > start + 0.3)
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt, args=[time.process_time()])
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        LONG_CALLS[name]()
    thread.join()
    signal.signal(signal.SIGINT, previous)
    wait_until(is_idle)
    assert restab.check("herman", "ring:5").holds


def batch(seed):
    return restab.simulate("herman", "ring:9", runs=500, seed=seed)


def test_calls_from_many_threads():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(batch, range(12))) == [batch(seed) for seed in range(12)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_calls_after_a_fork():
    here = [batch(seed) for seed in range(2)]
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map_async(batch, range(2)).get(PATIENCE) == here


def test_the_heavy_packages_are_imported_only_when_needed():
    script = """if True:
        import sys, restab
        restab.sweep("check", "herman", "ring:3"), restab.simulate("herman", "ring:3")
        print({"dask", "distributed", "networkx", "numpy", "pandas"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
