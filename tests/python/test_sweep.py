import csv
import os
import pickle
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


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def same_either_way(*study, **options):
    frame = sf95.sweep(*study, **options)
    with ThreadPoolExecutor(1) as executor:
        assert_same(sf95.sweep(*study, executor=executor, **options), frame)
    return frame


def test_workers_work_out_the_size_of_memory_after_the_swept_keys():
    write({"m.toml": 'base = "imagine"\nmemory.size = "1MiB"\n'})
    frame = same_either_way("steps.f95", {"memory.channels": [1, 8]}, machine="m.toml", param={"n": 50000})
    assert list(frame.status) == ["ok", "ok"]


def test_workers_get_machine_files_of_every_kind(folder):
    write({"plain": 'base = "imagine"\nclusters.count = 4\n',
           "far/absolute.toml": f'base = "{folder}/plain"\n',
           "unfit.toml": 'base = "imagine"\nsrf.size = 1\n'})
    frame = same_either_way("steps.f95", {"machine": ["plain", "far/absolute.toml", "unfit.toml", "absent"]})
    assert list(frame.status) == ["ok", "ok", "infeasible", "infeasible"]


@pytest.mark.parametrize("is_absolute", [False, True])
def test_workers_follow_links_as_the_caller_does(folder, is_absolute):
    write({"deep/src/main.F90": "#include \"x/../j.h\"\ninclude '../size.inc'\nopen (8, file='link/../k')\n"
                                "read (8, *) k\nprint '(i0)', n + J + k\nend\n",
           "deep/src/j.h": "#define J 20\n", "deep/src/x/unused": "", "deep/k": "3\n",
           "deep/size.inc": "parameter (n = 100)\n", "size.inc": "parameter (n = 900)\n"})
    Path("link").symlink_to(folder / "deep/src" if is_absolute else "deep/src")
    source = folder / "link/main.F90" if is_absolute else "link/main.F90"
    assert same_either_way(source, {"clusters.count": 4}, files=["link/../k"]).output[0] == "123\n"


def test_a_program_that_does_without_a_file_must_still_get_it():
    write({"maybe.f95": "open (8, file='offset.txt', status='old', iostat=i)\nprint *, i\nend\n"})
    with pytest.raises(sf95.Error, match="offset.txt.*\n.*`files`"), ThreadPoolExecutor() as executor:
        sf95.sweep("maybe.f95", {"clusters.count": 4}, executor=executor)


def test_values_keep_all_their_digits():
    write({"p.f95": "real(8), parameter :: dt = 1\ninteger(8), parameter :: n = 1\n"
                    "print '(l1, 1x, i0)', dt == 0.1d0, n\nend\n"})
    sizes = [2 ** 60, 2 ** 60 + 1]
    frame = same_either_way("p.f95", {"param.n": sizes}, param={"dt": 0.1})
    assert list(frame.output) == [f"T {each}\n" for each in sizes] and list(frame["param.n"]) == sizes


@pytest.mark.parametrize("word", [b"gr\xf6\xdfe", b"x\xe4" * 100_000, b"a\0b"],
                         ids=["Latin-1", "long", "zero"])
def test_any_message_leaves_the_results_readable(sf95c, word):
    write({"bad.f95": "open (8, file='in')\nread (8, *) x\nend\n"})
    Path("in").write_bytes(word + b"\n")
    sf95c("bad.f95", "--sweep", "clusters.count=4,8", "--csv", "a.csv", "-q", status=3)
    for table in (pandas.read_csv("a.csv"), sf95.sweep("bad.f95", {"clusters.count": [4, 8]})):
        assert list(table.status) == ["failed"] * 2 and "bad input" in table.message[1]
    with open("a.csv", encoding="utf-8", newline="") as file:
        assert len(list(csv.reader(file))) == 3


def test_a_mended_worker_runs_its_points_again(cluster, sf95c):
    def set_program(path):
        os.environ["SF95C"] = path

    study = {"sources": "steps.f95", "keys": {"clusters.count": 4}, "executor": cluster.get_executor()}
    cluster.run(set_program, "absent")
    try:
        with pytest.raises(sf95.Error, match="cannot find the program") as failure:
            sf95.sweep(**study)
    finally:
        cluster.run(set_program, sf95c.path)
    assert sf95.sweep(**study).status[0] == "ok", failure  # whose traceback keeps the first task alive


def test_dask_gets_the_files_once(cluster):
    class Weighing(distributed.cfexecutor.ClientExecutor):
        def submit(self, *task):
            weights.append(len(pickle.dumps(task)))
            return super().submit(*task)

    weights = []
    Path("big").write_bytes(os.urandom(500_000))
    frame = sf95.sweep("steps.f95", KEYS, executor=Weighing(cluster), files=["big"])
    assert list(frame.status) == ["ok"] * 4 and len(weights) == 4 and max(weights) < 5000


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
