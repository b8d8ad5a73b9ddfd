"""Threads, memory and priority on a small device."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
import weakref
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from askance import SetupError
from askance._models.pack import Pack
from askance._runtime import cgroup, session_cache, workers
from askance._runtime.background import in_background
from askance._runtime.memory import MB, OVERHEAD, memory_budget
from askance._runtime.workers import Workers, thread_budget
from askance._values import ignore

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def machine(monkeypatch, write, tmp_path):
    """Sixteen cores, 64 GB, and the cgroup files that a test writes."""
    memory = SimpleNamespace(total=65536 * MB, available=65536 * MB)
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 16)
    monkeypatch.setattr("psutil.Process.cpu_affinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("psutil.virtual_memory", lambda: memory)
    monkeypatch.setattr(cgroup, "ROOT", tmp_path / "groups")
    monkeypatch.setattr(cgroup, "MEMBERSHIP", tmp_path / "groups/membership")
    for name in ("ASKANCE_THREADS", "ASKANCE_MEMORY"):
        monkeypatch.delenv(name, raising=False)
    return memory


@pytest.mark.parametrize(
    ("membership", "files", "threads", "budget"),
    [
        (None, {}, 8, None),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/b/memory.max": "max"}, 8, None),
        ("0::/a/b", {"a/b/cpu.max": "250000 100000", "a/b/memory.max": 4096 * MB}, 3, None),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "400000 100000"}, 1, None),
        ("0::/a/b", {"a/b/memory.max": 1024 * MB, "a/memory.high": 512 * MB}, 2, 512),
        ("0::/", {"memory.max": 300 * MB}, 1, 300),
        ("4:memory:/x\n1:cpu:/", {"memory/memory.limit_in_bytes": 1024 * MB}, 6, 1024),
        ("4:memory:/\n1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 8, None),
        (
            "2:cpu,cpuacct:/",
            {"cpu,cpuacct/cpu.cfs_quota_us": 2000, "cpu,cpuacct/cpu.cfs_period_us": 1000},
            2,
            None,
        ),
    ],
)
def test_the_budgets_follow_the_cgroup(machine, write, membership, files, threads, budget):
    for name, content in {**files, **({"membership": membership} if membership else {})}.items():
        write(f"groups/{name}", f"{content}\n")
    assert (thread_budget(), memory_budget()) == (threads, budget and budget * MB)


def test_a_small_machine_keeps_half_of_its_memory(machine):
    machine.total = 1024 * MB
    assert (thread_budget(), memory_budget()) == (2, 512 * MB)


def test_settings_win_but_not_over_the_cgroups_memory(machine, monkeypatch, write):
    monkeypatch.setenv("ASKANCE_THREADS", "12")
    monkeypatch.setenv("ASKANCE_MEMORY", "1.5 GiB")
    assert (thread_budget(), memory_budget()) == (12, 1536 * MB)
    write("groups/membership", "0::/")
    write("groups/memory.max", str(700 * MB))
    assert memory_budget() == 700 * MB


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("ASKANCE_THREADS", value) for value in ("0", "two", "99999")),
        *(("ASKANCE_MEMORY", value) for value in ("512", "10MB", "lots", "-1GB")),
        ("ASKANCE_PROVIDER", "azure"),
        ("ASKANCE_INDEXING", "slow"),
    ],
)
def test_a_faulty_setting_is_named_before_anything_is_written(tiny, cli, write, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    refused = cli("add", write("a.txt", "Text."), "--pack", tiny)
    assert (refused.status, f"{name} is '{value}'" in refused.err) == (3, True)
    assert not Path("library/documents.db").exists()


def loaded(pack):
    return {graph.parent.name for graph in pack.host.sessions.graphs()}


def test_under_a_budget_the_model_least_recently_used_makes_room(standard, models, monkeypatch):
    monkeypatch.setenv("ASKANCE_MEMORY", f"{OVERHEAD // MB + 50}MB")  # room for two of the small ones
    with closing(Pack(standard)) as pack:
        pack.load("embed", "select", "read")
        assert loaded(pack) == {"embed"}
        pack.selector.select("kiln", [("kiln", [])])
        pack.embedder.question("kiln")
        pack.verifier.score("kiln", "kiln")
        assert loaded(pack) == {"embed", "verify"}
        pack.reader.read([("kiln", "kiln")])  # one that is larger than the room still runs
        assert loaded(pack) == {"read"}
        assert np.array_equal(pack.embedder.question("kiln"), models.embedder.question("kiln"))


@pytest.mark.parametrize("budget", ["1GB", ""])
def test_idle_models_are_freed_only_under_a_budget(machine, tiny, monkeypatch, budget):
    monkeypatch.setenv("ASKANCE_MEMORY", budget)
    monkeypatch.setattr(session_cache, "IDLE_SECONDS", 0.05)
    with closing(Pack(tiny)) as pack:
        session = weakref.ref(pack._encoder("embed")._session_for(0))
        deadline = time.monotonic() + (60 if budget else 0.2)
        while session() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert (session() is None) == bool(budget)
        assert np.isfinite(pack.embedder.question("kiln")).all()


def test_a_model_is_checked_again_when_it_comes_back(tiny, tmp_path):
    with closing(Pack(shutil.copytree(tiny, tmp_path / "copy"))) as pack:
        pack.load("embed")
        pack.host.sessions.drop(*pack.host.sessions.graphs())
        with (pack.folder / "embed/weights.bin").open("ab") as weights:
            weights.write(b"x")
        with pytest.raises(SetupError, match=r"embed/weights\.bin is missing or altered"):
            pack.embedder.question("kiln")


def niceness(_=None):
    return os.getpriority(os.PRIO_PROCESS, threading.get_native_id())


@linux
@pytest.mark.parametrize(("setting", "nicer"), [("", 10), ("fast", 0)])
def test_only_indexing_has_low_priority(tiny, monkeypatch, setting, nicer):
    monkeypatch.setenv("ASKANCE_INDEXING", setting)
    own = niceness()
    with closing(Pack(tiny)) as pack:
        with pack.indexing(ignore):
            assert set(pack._workers.map(niceness, range(9))) == {min(own + nicer, 19)}
        assert {niceness(), *pack._workers.map(niceness, range(9))} == {own}


def test_a_question_does_not_queue_behind_indexing(monkeypatch):
    monkeypatch.setenv("ASKANCE_THREADS", "1")
    started, answered, waited = threading.Event(), threading.Event(), []

    def index():
        with in_background():
            waited.extend(pool.map(lambda _: started.set() or answered.wait(30), [1]))

    with closing(Workers()) as pool:
        (indexing := threading.Thread(target=index)).start()
        started.wait()
        pool.map(lambda _: answered.set(), [1])
        indexing.join()
    assert waited == [True]


@pytest.mark.parametrize(("plugged", "expected"), [(False, [2, 3]), (True, []), (None, [])])
def test_on_battery_indexing_rests_as_long_as_it_works(monkeypatch, plugged, expected):
    clock, rests = [0], []
    monkeypatch.setattr(
        "psutil.sensors_battery", lambda: SimpleNamespace(power_plugged=plugged), raising=False
    )
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: sum(clock), sleep=rests.append))
    with closing(Workers()) as pool:
        pool.map(clock.append, [5])  # a question
        with in_background():
            pool.map(clock.append, [2, 3])
    assert (sum(clock), rests) == (10, expected)


@linux
def test_it_indexes_and_answers_within_512_mb_on_one_thread(standard):
    script = Path(__file__).parents[2] / "benchmarks/memory.py"
    done = subprocess.run(
        [sys.executable, script, "--within", "512"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    figures = json.loads(done.stdout)
    assert figures["answers"] >= 4
    assert figures["process_mb"] > 150  # it did measure the models


@pytest.mark.parametrize("controllers", ["cpuset cpu io pids", "cpuset cpu io memory pids"])
def test_doctor_says_when_no_cap_on_memory_can_hold(machine, write, cli, tiny, controllers):
    write("groups/cgroup.controllers", controllers)
    assert ("cgroup_enable=memory" in cli("doctor", "--pack", tiny).out) == ("memory" not in controllers)
