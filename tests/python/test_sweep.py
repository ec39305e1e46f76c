import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import distributed
import numpy
import pandas
import pytest

import sf95

KEYS = {"srf.size": "16KiB:32KiB:x2", "param.n": [500, 4000]}
WALL = "simulation.wall_seconds"


def assert_same(one, other):
    pandas.testing.assert_frame_equal(one.drop(columns=WALL), other.drop(columns=WALL))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers are other processes, in another folder."""
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
                                  worker_dashboard_address="127.0.0.1:0",
                                  scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                                  local_directory=tmp_path_factory.mktemp("dask")) as local:
        with distributed.Client(local) as client:
            yield client


def test_gives_the_rows_of_the_csv(sf95c):
    frame = sf95.sweep("steps.f95", KEYS)
    sf95c("steps.f95", "--sweep", "srf.size=16KiB,32KiB", "--sweep", "param.n=500,4000", "--csv", "a.csv")
    table = pandas.read_csv("a.csv")
    assert list(frame) == [*table, "output"]
    for name in ("srf.size", "param.n", "cycles", "words.memory", "limit", "truncated"):
        pandas.testing.assert_series_equal(frame[name], table[name])
    assert "Best" in frame.attrs["summary"]


def test_takes_numbers_of_numpy():
    frame = sf95.sweep("steps.f95", {"strip-size": 2 ** numpy.arange(8, 10), "clock_mhz": 100})
    assert list(frame["strip.size"]) == [256, 512]


def test_a_point_without_a_result_is_a_row():
    frame = sf95.sweep("steps.f95", {"srf.size": [1, "16KiB"], "param.n": [100, 1.5]})
    assert list(frame.status) == ["infeasible", "failed", "ok", "failed"]
    assert list(frame.cycles.notna()) == [False, False, True, False]


@pytest.mark.parametrize("kind", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_an_executor_gives_the_same_frame(kind):
    with kind(2) as executor:
        assert_same(sf95.sweep("steps.f95", KEYS, executor=executor), sf95.sweep("steps.f95", KEYS))


def test_a_dask_cluster_gives_the_same_frame(cluster):
    with cluster.get_executor() as executor:
        assert_same(sf95.sweep("steps.f95", KEYS, executor=executor), sf95.sweep("steps.f95", KEYS))


def test_workers_get_every_file_that_they_need(cluster, folder):
    """The files are gone while the workers run."""
    home = folder / "home"
    (home / "headers").mkdir(parents=True)
    (home / "headers" / "size.inc").write_text("integer, parameter :: n = 700\n")
    (home / "main.f95").write_text("include 'size.inc'\nreal :: a(n)\nread *, x\n"
                                   "open (9, file='home/y.txt')\n"
                                   "read (9, *) y\na = x * y\nprint '(f0.0)', sum(a)\nend\n")
    (home / "y.txt").write_text("3\n")
    (home / "base.toml").write_text('base = "imagine"\n[clusters]\ncount = 4\n')
    (home / "mine.toml").write_text('base = "base.toml"\n[srf]\nsize = "32KiB"\n')

    class Hiding(ThreadPoolExecutor):
        def submit(self, *task):
            shutil.move(home, folder / "hidden")
            future = cluster.get_executor().submit(*task)
            future.result()
            shutil.move(folder / "hidden", home)
            return future

    study = {"sources": home / "main.f95", "keys": {"machine": [home / "mine.toml", "imagine"]}, "input": "2",
             "include": home / "headers", "files": ["home/y.txt"], "measure": f"{home}/main.f95:6"}
    frame = sf95.sweep(**study, executor=Hiding())
    assert list(frame.output) == ["4200.\n"] * 2
    assert_same(frame, sf95.sweep(**study))


def test_a_point_that_lacked_a_file_runs_again():
    Path("out").mkdir()
    Path("files.f95").write_text(Path("files.f95").read_text().replace("last.txt", "out/last.txt"))
    study = {"sources": "files.f95", "keys": {"clusters.count": 4}, "input": "2", "store": "points.json"}
    with ThreadPoolExecutor() as executor:
        assert "offset.txt" in sf95.sweep(**study, executor=executor).message[0]
        assert sf95.sweep(**study, executor=executor, files=["offset.txt", "out"]).output[0] == "12.0\n"


def test_a_client_is_no_executor(cluster):
    with pytest.raises(TypeError, match="get_executor"):
        sf95.sweep("steps.f95", KEYS, executor=cluster)


def test_a_store_keeps_the_points_that_finish_before_a_failure():
    class Failing(ThreadPoolExecutor):
        count = 0

        def submit(self, task, *arguments):
            self.count += 1
            return super().submit(task, *arguments) if self.count < 3 else super().submit(int, "lost")

    with pytest.raises(ValueError, match="lost"), Failing(1) as executor:
        sf95.sweep("steps.f95", KEYS, executor=executor, store="points.json")
    kept = [each["wall_seconds"] for each in pandas.read_json("points.json", precise_float=True).simulation]
    frame = sf95.sweep("steps.f95", KEYS, store="points.json")
    assert len(kept) == 2 and list(frame[WALL][:2]) == kept
    assert list(frame.status) == ["ok"] * 4


def test_a_store_of_another_machine_is_refused_and_kept():
    sf95.sweep("steps.f95", KEYS, store="points.json")
    before = Path("points.json").read_bytes()
    with pytest.raises(sf95.Error, match="another machine"), ThreadPoolExecutor() as executor:
        sf95.sweep("steps.f95", KEYS, store="points.json", machine="ft64", executor=executor)
    assert Path("points.json").read_bytes() == before
