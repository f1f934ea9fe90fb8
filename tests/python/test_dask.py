"""A real scheduler and worker processes, on loopback, give what this machine gives alone."""

import json
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import restab
from support import ENDLESS, FOR_EVER, PATIENCE, loopback, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")


def executing(client):
    return client.run(lambda dask_worker: dask_worker.state.executing_count)


def executed(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def is_clear(client):
    tasks = client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    return tasks == 0 and not any(executing(client).values())


def kite():
    graph = nx.Graph([("b", "a"), ("a", "<c>"), ("<c>", 'd "'), ('d "', "a")])
    nx.set_node_attributes(graph, dict(zip(graph, [7, 3, 9, 1], strict=True)), "pid")
    return graph


def call(function, *arguments, **options):
    return lambda **more: function(*arguments, **options, **more)


CALLS = {
    "one check": call(restab.check, "herman", "ring:5", exact=True, best=True),
    "no mean service": call(restab.check, "token-mutex-weak", "ring:3", mean_service=True),
    "all graphs": call(restab.check, "coloring", "connected:2..5", exact=True),
    "all roots": call(restab.check, "bfs-tree", "connected:2..4", root="all", cost="rounds"),
    "all ids": call(restab.check, "independent-set", kite(), ids="all"),
    "refusals": call(restab.check, "herman", "connected:2..5"),
    "a failure": call(restab.check, "dijkstra", "connected:2..6", params={"k": 3}),
    "runs": call(restab.simulate, "herman", "ring:15", runs=1001, seed=5, max_steps=20),
    "faults": call(restab.simulate, "dijkstra", "ring:9", seed=5, faults=2, service=40),
    "redrawn": call(restab.simulate, "coloring", "tree:20", runs=7, seed=5, redraw=True),
    "in Rust": call(restab.simulate, "universal-leader", kite(), runs=3, seed=5),
    "checks": call(
        restab.sweep, "check", ["herman", "coloring"], ["ring:3..5,99", kite()], memory="2GiB"
    ),
    "batches": call(restab.sweep, "simulate", "herman", "ring:3..9", params={"bias": [0.3, 0.5]}),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_results_are_identical(client, name):
    before = executed(client)
    here, there = CALLS[name](), CALLS[name](client=client)
    assert (there, there.to_dict(), str(there)) == (here, here.to_dict(), str(here))
    if isinstance(here, restab.Simulation):
        assert (there.samples.moves == here.samples.moves).all()
    assert executed(client) > before
    wait_until(lambda: is_clear(client))


def test_a_worker_needs_no_files(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.stab").write_text(restab.algorithms()["coloring"])
    (tmp_path / "mine.g6").write_text("Bw\nCl\n")
    assert restab.check("mine.stab", "mine.g6", client=client).instances == 2


@pytest.mark.parametrize(
    "failing",
    [
        call(restab.check, "var x: 0..3 rule r: true -> x := edges goal false and x", "ring:3"),
        call(
            restab.check, "var x: 0..3 rule r: x != edges -> x := edges goal silent", "trees:2..7"
        ),
        call(
            restab.simulate, "var x: 0..3 rule r: true -> x := x + 1 goal false", "ring:3", seed=1
        ),
        call(restab.check, "dining", "ring:99"),
    ],
)
def test_the_errors_are_identical(client, failing):
    with pytest.raises(restab.Error) as here:
        failing()
    with pytest.raises(restab.Error) as there:
        failing(client=client)
    assert (there.type, str(there.value)) == (here.type, str(here.value))


def test_ctrl_c_frees_the_workers(client):
    def interrupt():
        wait_until(lambda: all(executing(client).values()))
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        restab.sweep("simulate", ENDLESS, "ring:3..9", client=client, **FOR_EVER)
    thread.join()
    signal.signal(signal.SIGINT, previous)
    wait_until(lambda: is_clear(client))
    assert restab.check("herman", "ring:3", client=client).holds


def test_timeouts_hold_on_workers(client):
    with pytest.raises(restab.LimitError):
        restab.simulate(ENDLESS, "ring:3", timeout=0.2, client=client, **FOR_EVER)
    sweep = restab.sweep("simulate", ENDLESS, "ring:3", timeout=0.05, client=client, **FOR_EVER)
    assert sweep.status == "limit"


def test_a_killed_worker_loses_nothing_and_counts_nothing_twice(tmp_path):
    out, points = tmp_path / "rows.jsonl", 40
    sweep = call(restab.sweep, "simulate", "herman", f"ring:3..{2 * points + 1}+2")

    def lines():
        return out.read_text().splitlines() if out.exists() else []

    def hold(dask_worker):
        """Make a worker hang in its third piece, so that it is killed with work in hand."""
        from restab import _native

        real, done = _native.work, []

        def work(*arguments):
            done.append(real(*arguments))
            if len(done) == 3:
                (tmp_path / "held").touch()
                threading.Event().wait(PATIENCE)
            return done[-1]

        _native.work = work
        return os.getpid()

    with loopback(0) as client, ThreadPoolExecutor() as threads:
        client.cluster.scale(1)
        client.wait_for_workers(1, PATIENCE)
        (victim,) = client.run(hold).values()
        running = threads.submit(sweep, client=client, out=out)
        wait_until(lambda: (tmp_path / "held").exists() and len(lines()) == 2)
        client.cluster.scale(2)
        client.wait_for_workers(2, PATIENCE)
        wait_until(lambda: len(lines()) > 5)
        assert not running.done()
        os.kill(victim, signal.SIGKILL)
        there = running.result(PATIENCE)

    here = sweep()
    assert there == here and len(here.rows) == points
    assert sorted(map(json.loads, lines()), key=lambda row: row["nodes"]) == list(here.rows)


def test_work_waits_for_a_cluster_that_has_no_workers_yet():
    with loopback(0) as client, ThreadPoolExecutor() as threads:
        running = threads.submit(CALLS["runs"], client=client)
        wait_until(lambda: not is_clear(client))
        client.cluster.scale(1)
        assert running.result(PATIENCE) == CALLS["runs"]()
