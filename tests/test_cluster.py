"""A real scheduler and two workers, each a process on loopback."""

import os
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
from faults import CHUNK, assert_same_run, interrupt, names_in
from pyarrow import fs

import albatross_sim as albatross
from albatross_sim.runner import cluster, connections, origins

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

SCHEDULER = """
import asyncio, distributed
async def serve():
    async with distributed.Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as it:
        print(it.address, flush=True)
        await it.finished()
asyncio.run(serve())
"""
WORKER = """
import asyncio, distributed, sys
async def serve():
    settings = dict(host="127.0.0.1", nthreads=1, memory_limit=0, dashboard=False, dashboard_address="127.0.0.1:0")
    async with distributed.Worker(sys.argv[1], **settings) as it:
        await it.finished()
asyncio.run(serve())
"""


@pytest.fixture(scope="module")
def whole(starter, town, tmp_path_factory):
    """Also compiles the kernels, which the workers then find in the cache."""
    return albatross.simulate(starter, town, tmp_path_factory.mktemp("whole") / "run", chunk_size=CHUNK, workers=1)


@pytest.fixture(scope="module")
def scheduler(whole):
    started = [subprocess.Popen([sys.executable, "-c", SCHEDULER], stdout=subprocess.PIPE, text=True)]
    try:
        address = started[0].stdout.readline().strip()
        with distributed.Client(address, set_as_default=False) as client:
            yield client, started
    finally:
        for process in started:
            process.kill()
            process.communicate()


@pytest.fixture
def client(scheduler):
    """With two workers, whatever an earlier test did to them."""
    client, started = scheduler
    command = [sys.executable, "-c", WORKER, client.scheduler.address]
    started += [subprocess.Popen(command) for _ in range(2 - len(client.nthreads()))]
    client.wait_for_workers(2, timeout=120)
    return client


def test_the_command_gives_the_same_run_on_all_the_workers(cli, client, town, whole, tmp_path):
    albatross.write_folder(town, tmp_path / "town")
    options = ["--chunk-size", CHUNK, "--cluster", client.scheduler.address]
    before = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert cli("simulate", "starter", tmp_path / "town", "-o", tmp_path / "run", *options)[0] == 0
    assert_same_run(tmp_path / "run", whole.folder)
    after = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert all(after[worker] > count for worker, count in before.items())


def test_a_cluster_resumes_what_threads_began_in_a_store(client, starter, town, whole, tmp_path, caplog):
    folder = fs.SubTreeFileSystem((tmp_path / "run").as_posix(), fs.LocalFileSystem())
    interrupt(starter, town, folder)
    albatross.simulate(starter, town, folder, chunk_size=CHUNK, cluster=client)
    assert "Reused" in caplog.text and "again" not in caplog.text
    assert_same_run(tmp_path / "run", whole.folder)


def test_replications_share_one_stage_and_come_back_for_upload(client, whole, town_run, tmp_path, monkeypatch):
    sent, submit = [], client.submit
    monkeypatch.setattr(client, "submit", lambda work, *a, **k: sent.append(work) or submit(work, *a, **k))
    # No worker could reach this file system, which is in this process's memory.
    folder = fs.SubTreeFileSystem("bucket/out", fs._MockFileSystem())
    on_cluster = albatross.compare(whole, [town_run], folder, replications=3, cluster=client)
    assert on_cluster.differences.equals(
        albatross.compare(whole, [town_run], tmp_path / "out", replications=3).differences
    )
    assert sent.count(cluster._Sealed) == 2 and sent.count(cluster.simulate_chunk) == 2 * (9 + 1)


def test_workers_of_another_version_are_refused(client, starter, town, tmp_path, monkeypatch):
    monkeypatch.setitem(origins.code_versions(), "albatross-sim", "9.9")
    with pytest.raises(albatross.InputError, match=r"has albatross-sim .*this machine has 9\.9"):
        albatross.simulate(starter, town, tmp_path / "run", cluster=client)
    assert names_in(tmp_path) == []


def test_workers_that_cannot_see_the_folder_are_refused(client, starter, town, tmp_path, monkeypatch):
    # A relative path, which means another place to the workers.
    monkeypatch.chdir(tmp_path)
    with pytest.raises(albatross.InputError, match="cannot see"):
        albatross.simulate(starter, town, fs.SubTreeFileSystem("run", fs.LocalFileSystem()), cluster=client)
    assert not list(tmp_path.rglob("*.parquet"))


def test_a_worker_killed_half_way_changes_nothing_and_none_at_all_is_an_error(
    client, starter, town, whole, tmp_path, monkeypatch, caplog
):
    pids = list(client.run(os.getpid).values())

    def kill_one(task, done=0, total=0):
        if done == 3 * CHUNK:
            psutil.Process(pids.pop()).kill()

    albatross.simulate(starter, town, tmp_path / "run", chunk_size=CHUNK, cluster=client, progress=kill_one)
    assert len(client.nthreads()) == 1
    assert_same_run(tmp_path / "run", whole.folder)

    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    with pytest.raises(ConnectionError, match="lost all its workers"):
        albatross.simulate(starter, town, tmp_path / "lost", chunk_size=CHUNK, cluster=client, progress=kill_one)
    assert not (tmp_path / "lost").exists()
    monkeypatch.setattr(connections, "SECONDS_FOR_A_WORKER", 0.1)
    with pytest.raises(albatross.InputError, match="has no workers"):
        albatross.simulate(starter, town, tmp_path / "lost", chunk_size=CHUNK, cluster=client)
    albatross.simulate(starter, town, tmp_path / "lost", chunk_size=CHUNK)
    assert "Reused" in caplog.text
    assert_same_run(tmp_path / "lost", whole.folder)


def test_a_local_cluster_listens_on_loopback_only_and_is_closed(starter, town, whole, tmp_path, capfd):
    def listening():
        processes = [psutil.Process(), *(child for child in psutil.Process().children(True) if child not in others)]
        return {each.laddr for process in processes for each in process.net_connections() if each.status == "LISTEN"}

    others, opened = psutil.Process().children(True), set()
    before = listening()

    def look(task, done=0, total=0):
        if done == CHUNK:
            opened.update(listening() - before)
            # As Ctrl-C would. A worker that heard it would end with a traceback.
            for child in set(psutil.Process().children()) - set(others) if os.name == "posix" else ():
                child.send_signal(signal.SIGINT)

    albatross.simulate(starter, town, tmp_path / "run", chunk_size=CHUNK, cluster="local", workers=1, progress=look)
    assert {address.ip for address in opened} == {"127.0.0.1"} and not opened & listening()
    assert "Traceback" not in capfd.readouterr().err
    assert_same_run(tmp_path / "run", whole.folder)


def test_an_unreachable_scheduler_is_refused(starter, town, tmp_path, monkeypatch):
    monkeypatch.setattr(connections, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unused, pytest.raises(albatross.InputError, match="No Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        albatross.simulate(starter, town, tmp_path / "run", cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_without_dask_the_extra_is_named(starter, town, tmp_path, monkeypatch):
    monkeypatch.setattr(connections, "find_spec", lambda _: None)
    with pytest.raises(albatross.InputError, match="the `cluster` extra"):
        albatross.simulate(starter, town, tmp_path / "run", cluster="local")


def test_a_result_that_is_lost_with_the_last_worker_is_not_waited_for(monkeypatch):
    def never(timeout):
        assert timeout is not None
        raise TimeoutError

    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", -1)
    lost = SimpleNamespace(done=lambda: True, status="finished", result=never)
    with pytest.raises(ConnectionError, match="lost all its workers"):
        cluster.Cluster(SimpleNamespace(status="running", nthreads=dict))._result(lost)
