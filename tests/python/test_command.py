"""The command that the package installs behaves as the executable does."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

import restab
from support import COMMAND, ENDLESS, PATIENCE, command, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and clusters")


@contextmanager
def running(*words, **options):
    # A job in the background would hand down an ignored SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(words, text=True, stdin=subprocess.DEVNULL, **options) as process:
        signal.signal(signal.SIGINT, previous)
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("check herman -g ring:3", 0),
        ("check dijkstra -g ring:4 -p k=2", 1),
        ("check herman", 2),
        ("check dining -g ring:99", 3),
        ("check dijkstra -g ring:9 --search 1year --timeout 50ms", 3),
        ("sweep check herman -g ring:3 --threads 1", 0),
        ("export herman -g ring:3", 0),
        ("completions zsh", 0),
    ],
)
def test_exit_statuses(line, status):
    ran = command(*line.split())
    assert ran.returncode == status and "Traceback" not in ran.stderr
    assert bool(ran.stdout) == (status < 2)


def test_the_version_and_the_name():
    assert command("--version").stdout == f"restab {restab.__version__}\n"
    module = subprocess.check_output([sys.executable, "-m", "restab", "--help"], text=True)
    assert "Usage: restab " in module


def test_a_path_need_not_be_unicode(tmp_path):
    path = os.fsencode(tmp_path) + b"/\xff.json"
    assert command("simulate", "herman", "-g", "ring:3", "--save", path).returncode == 0
    assert command("replay", path).returncode == 0


def test_a_closed_output_does_not_spoil_a_file(tmp_path):
    out = tmp_path / "rows.csv"
    words = [COMMAND, "sweep", "check", "herman", "-g", "ring:3", "--out", out]
    subprocess.run(["sh", "-c", 'exec "$@" >&-', "sh", *words], check=True)
    assert len(out.read_text().splitlines()) == 2


def test_ctrl_c_ends_it_by_the_signal(tmp_path):
    (tmp_path / "endless.stab").write_text(ENDLESS)
    words = ["sweep", "simulate", tmp_path / "endless.stab", "-g", "ring:3", "--max-steps", "1e18"]
    with running(COMMAND, *words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith("algorithm")
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE), process.stderr.read()) == (-signal.SIGINT, "")


@pytest.mark.parametrize("launcher", [[COMMAND], [sys.executable, "-m", "restab"]])
def test_a_cluster_starts_its_nodes_and_serves_the_lock(launcher, tmp_path):
    words = ["cluster", "dijkstra", "-g", "ring:3", "--dir", tmp_path, "--timeout", str(PATIENCE)]
    with running(*launcher, *words, stdout=subprocess.DEVNULL) as cluster:
        node = tmp_path / "1.toml"
        wait_until(lambda: command("status", node).returncode == 0 or cluster.poll() is not None)
        pid = json.loads(command("status", node, "--json").stdout)["pid"]
        assert command("lock", node, "--", "sh", "-c", "exit 7").returncode == 7
        assert command("corrupt", node).returncode == 0
        cluster.send_signal(signal.SIGINT)
        assert cluster.wait(PATIENCE) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
