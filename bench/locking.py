"""`restab lock` between processes on loopback, beside `etcdctl lock`.

It needs etcd and etcdctl on the PATH: `apt-get install etcd-server etcd-client`, or
`micromamba create -p DIR -c conda-forge etcd`. Without them it measures restab alone.
All state lies in target/, so both sync to the same disk.
"""

from __future__ import annotations

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness import RESTAB, ROOT, build, header, row

SECONDS, IDLE_SECONDS, CORRUPTIONS = 10, 10, 30

CASES = [
    (algorithm, graph.format(nodes))
    for algorithm, graph in [
        ("dijkstra", "ring:{}"),
        ("token-mutex", "ring:{}"),
        ("universal-mutex", "tree:{},seed=1"),
    ]
    for nodes in (3, 5, 16)
]

Command = Sequence[str | Path]


@contextmanager
def running(commands: Sequence[Command]) -> Iterator[list[int]]:
    """Yield the ids of these processes, and end them afterward."""
    with ExitStack() as stack:
        pids = []
        for command in commands:
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            pids.append(process.pid)
        yield pids


def await_success(command: Command) -> None:
    deadline = time.monotonic() + 60
    while subprocess.run(command, capture_output=True, timeout=60, check=False).returncode != 0:
        if time.monotonic() > deadline:
            sys.exit(f"no success from {' '.join(map(str, command))}")
        time.sleep(0.1)


def contend(folder: Path, locks: Sequence[Command]) -> list[str]:
    """Keep one client at work for each node. A hand-over is a change of the holding node."""
    log = folder / "holders"
    for lock in locks:
        await_success([*lock, "true"])
    start = time.perf_counter()

    def client(node: int) -> list[float]:
        command = [*locks[node], "sh", "-c", f'echo {node} >> "$0"; echo {node} >> "$0"', log]
        waits = []
        while (asked := time.perf_counter()) < start + SECONDS:
            subprocess.run(command, check=True, timeout=60)
            waits.append(1000 * (time.perf_counter() - asked))
        return waits

    with ThreadPoolExecutor(len(locks)) as pool:
        waits = [wait for own in pool.map(client, range(len(locks))) for wait in own]
    seconds = time.perf_counter() - start
    lines = log.read_text().split()
    if lines[::2] != lines[1::2] or len(lines) != 2 * len(waits):
        sys.exit("two commands held the lock at once")
    handovers = sum(old != new for old, new in pairwise(lines))
    tail = statistics.quantiles(waits, n=100)[-1]
    return [
        f"{handovers / seconds:.0f}",
        f"{1000 * seconds / handovers:.1f} ms",
        f"{statistics.median(waits):.1f} ms",
        f"{tail:.0f} ms",
    ]


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def etcd(folder: Path) -> list[str]:
    urls = [f"http://127.0.0.1:{port}" for port in free_ports(6)]
    peers, clients = urls[:3], urls[3:]
    members = ",".join(f"m{member}={url}" for member, url in enumerate(peers))
    servers = [
        [
            "etcd",
            f"--name=m{member}",
            f"--data-dir={folder}/m{member}",
            f"--initial-cluster={members}",
            f"--listen-peer-urls={peers[member]}",
            f"--initial-advertise-peer-urls={peers[member]}",
            f"--listen-client-urls={clients[member]}",
            f"--advertise-client-urls={clients[member]}",
        ]
        for member in range(3)
    ]
    with running(servers):
        locks = [["etcdctl", f"--endpoints={url}", "lock", "bench", "--"] for url in clients]
        return [*contend(folder, locks), "", "", ""]


def ask(*arguments: str | Path) -> Any:
    return json.loads(subprocess.check_output([RESTAB, *arguments, "--json"], timeout=60))


def recovery(files: Sequence[Path]) -> str:
    """Time from ordering all nodes corrupted until the root finds them legitimate."""
    times = []
    command: Command = [RESTAB, "status", files[0], "--follow", "--json", "--timeout", "10min"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as follower,
        ThreadPoolExecutor(len(files)) as pool,
        ExitStack() as stack,
    ):
        stack.callback(follower.kill)
        assert follower.stdout is not None
        for _ in range(CORRUPTIONS):
            start = time.perf_counter()
            last = max(each["round"] for each in pool.map(lambda it: ask("corrupt", it), files))
            statuses = map(json.loads, follower.stdout)
            next(each for each in statuses if each["round"] >= last and each["legitimate"])
            times.append(1000 * (time.perf_counter() - start))
    return f"{statistics.median(times):.0f} ms"


def idle(files: Sequence[Path], pids: Sequence[int]) -> list[str]:
    """Return the mean traffic of a node, and the busiest one's share of a core."""

    def totals() -> list[int]:
        traffic = [ask("status", file)["traffic"] for file in files]
        stats = [Path(f"/proc/{pid}/schedstat") for pid in pids]
        nanoseconds = [int(stat.read_text().split()[0]) for stat in stats if stat.exists()]
        return [*(sum(t[key] for t in traffic) for key in ("sent", "sent_bytes")), *nanoseconds]

    time.sleep(1)
    before = totals()
    time.sleep(IDLE_SECONDS)
    datagrams, size, *busy = (
        (new - old) / IDLE_SECONDS for old, new in zip(before, totals(), strict=True)
    )
    traffic = f"{datagrams / len(files):.1f}/s, {size / len(files):.0f} B/s"
    return [traffic, f"{max(busy) / 1e9:.2%}" if busy else ""]


def restab(folder: Path, algorithm: str, graph: str) -> list[str]:
    cluster = ask("cluster", algorithm, "--graph", graph, "--dir", folder, "--no-start")
    files = [Path(file) for file in cluster["files"]]
    with running([[RESTAB, "node", file] for file in files]) as pids:
        figures = contend(folder, [[RESTAB, "lock", file, "--"] for file in files])
        return [*figures, recovery(files), *idle(files, pids)]


def sync_time(folder: Path) -> float:
    with (folder / "page").open("wb", buffering=0) as file:
        times = []
        for _ in range(200):
            start = time.perf_counter()
            os.pwrite(file.fileno(), os.urandom(4096), 0)
            os.fsync(file.fileno())
            times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def run() -> None:
    build("--package", "restab")
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as name:
        print(f"\nA sync of one page takes {sync_time(Path(name)):.2f} ms.")
        speed = ["Hand-overs/s", "Between them", "Call, median", "Call, 99%"]
        header("Lock", *speed, "Recovery", "Idle traffic of a node", "Idle CPU")
        if shutil.which("etcd") and shutil.which("etcdctl"):
            version = subprocess.check_output(["etcd", "--version"], text=True).split()[2]
            row(f"etcd {version}, 3 members", *etcd(Path(tempfile.mkdtemp(dir=name))))
        else:
            row("etcd is not on the PATH; bench/locking.py says how to get it")
        for algorithm, graph in CASES:
            figures = restab(Path(tempfile.mkdtemp(dir=name)), algorithm, graph)
            row(f"`{algorithm}` on `{graph}`", *figures)
