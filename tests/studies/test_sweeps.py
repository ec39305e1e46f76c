import json
import re
from pathlib import Path

import pytest


def test_sweeps_sizes_macros_arguments_and_programs(sf95c):
    Path("a.F90").write_text("integer, parameter :: n = 1\ncharacter(9) :: word\ncall getarg(1, word)\n"
                             "print '(i0, 1x, i0, 1x, a)', n, M, trim(word)\nend\n")
    Path("b.F90").write_text("integer, parameter :: n = 1\nprint '(a, i0)', 'b', n\nend\n")
    points = json.loads(sf95c("--sweep", "program=a.F90,b.F90", "--sweep", "param.n=2:4:2", "--sweep",
                              "define.M=7", "--sweep", "args=x,y", "--json", "-").stdout)
    assert [each["output"].strip() for each in points] == ["2 7 x", "2 7 y", "4 7 x", "4 7 y", "b2", "b2",
                                                           "b4", "b4"]
    assert points[2]["sweep"] == {"program": "a.F90", "param.n": 4, "define.M": 7, "args": "x"}


@pytest.mark.parametrize("key, values, printed", [
    ("define.X", "1,1.0,1d0", ["4 0.0", "4 0.5", "8 0.5"]),
    ("args", "1.1,1.10,01,1,true,TRUE", ["1.1", "1.10", "01", "1", "true", "TRUE"]),
    ("param.big", "10000000000000000,10000000000000001", ["10000000000000000", "10000000000000001"]),
])
@pytest.mark.parametrize("kind", ["csv", "json"])
def test_values_that_the_program_can_tell_apart_stay_apart(sf95c, key, values, printed, kind):
    shown = {"define.X": "print '(i1, f4.1)', kind(X), real(X / 2)", "args": "print *, word",
             "param.big": "print *, big"}
    Path("a.F90").write_text("integer(8), parameter :: big = 0\ncharacter(9) word\ncall getarg(1, word)\n"
                             f"{shown[key]}\nend\n")
    words = ["a.F90", "--sweep", f"{key}={values}"]
    assert [each["output"].strip() for each in json.loads(sf95c(*words, "--json", "-").stdout)] == printed
    sf95c(*words, f"--{kind}", "study")
    before = Path("study").read_text()
    sf95c(*words, f"--{kind}", "study", "--resume")
    assert Path("study").read_text() == before


def test_two_spellings_of_a_machines_value_are_one_point(sf95c):
    rows = sf95c.rows("steps.f95", "--sweep", "clock_mhz=100,100.0", "--sweep", "srf.size=32K,32768")
    assert len(rows) == 1


def test_a_point_is_the_run_with_its_options(sf95c):
    rows = sf95c.rows("steps.f95", "--sweep", "param.n=999,5000", "--sweep", "srf.size=24KiB",
                      "--measure", "mix")
    alone = sf95c.result("steps.f95", "--param", "n=999", "--set", "srf.size=24KiB", "--measure", "mix")
    assert int(rows[0]["cycles"]) == alone["cycles"] < int(rows[1]["cycles"])
    assert (rows[0]["srf.size"], rows[0]["measured.count"]) == ("24576", "12")


@pytest.mark.parametrize("machine", ["imagine", "modern"])
@pytest.mark.parametrize("key, values", [
    ("srf.size", ["32KiB", "256KiB"]), ("memory.t_rp", ["3", "30"]), ("memory.channels", ["1", "8"]),
    ("latency.float_add", ["2", "9"]), ("clusters.multipliers", ["1", "4"]),
    ("srf.buffer_blocks", ["2", "4"]), ("srf.cycles_per_block", ["1", "4"]),
    ("microcontroller.store_instructions", ["32", "2048"])])
def test_a_point_takes_nothing_wrong_from_the_one_before(sf95c, root, machine, key, values):
    words = root / "bench" / "programs" / "plate.f95", "--machine", machine
    rows = sf95c.rows(*words, "--sweep", f"{key}={','.join(values)}", "-j", "1")
    alone = sf95c.result(*words, "--set", f"{key}={values[1]}")
    assert int(rows[1]["cycles"]) == alone["cycles"]
    assert rows[1]["predicted_cycles"] == str(alone["predicted_cycles"] or "")


def test_a_size_that_does_not_compile_fails_alone(sf95c):
    rows = sf95c.rows("steps.f95", "--sweep", "param.n=100,1.5", status=3)
    assert [each["status"] for each in rows] == ["ok", "failed"]
    assert "n=1.5" in rows[1]["message"]


def test_each_point_has_the_input_and_a_folder(sf95c):
    sf95c("files.f95", "--sweep", "clusters.count=4,8", "--keep-output", "kept", stdin="2\n")
    for name in ("clusters.count=4", "clusters.count=8"):
        assert Path("kept", name, "last.txt").read_text() == "6010.0\n"
        assert Path("kept", name, "sf95c-stdout.txt").read_text() == "12.0\n"
    assert not Path("last.txt").exists()


def test_shards_share_out_the_points(sf95c):
    def sizes(*words):
        rows = sf95c.rows("steps.f95", "--sweep", "param.n=20:80:10", *words)
        return [int(each["param.n"]) for each in rows]

    assert [sizes("--shard", f"{each}/3") for each in (1, 2, 3)] == [[20, 50, 80], [30, 60], [40, 70]]
    assert sizes("--shard", "9/9") == []


@pytest.mark.parametrize("shard", ["0/3", "4/3", "1", "a/b"])
def test_shards_count_from_one(sf95c, shard):
    assert "--shard" in sf95c.said("steps.f95", "--sweep", "param.n=20", "--shard", shard, status=2)


def test_a_dry_run_lists_points_and_files(sf95c):
    plan = json.loads(sf95c("steps.f95", "--sweep", "strip-size=64:256:x2", "--shard", "2/2",
                            "--dry-run").stdout)
    assert (plan["count"], plan["files"]) == (3, ["steps.f95"])
    assert plan["points"] == [{"number": 2, "sweep": {"strip-size": 128}}]


def test_text_in_a_csv_is_no_formula(sf95c):
    rows = sf95c.rows("steps.f95", "--sweep", 'args==1+2,@x,-5,-v,say "a;b"')
    assert [each["args"] for each in rows] == ["'=1+2", "'@x", "-5", "'-v", 'say "a;b"']


def test_the_summary_names_the_best_point_and_the_knee(sf95c):
    words = ["steps.f95", "--sweep", "strip-size=32:4096:x2"]
    cycles = {each["strip-size"]: int(each["cycles"]) for each in sf95c.rows(*words)}
    best = min(cycles, key=cycles.get)
    knee = next(size for size, each in cycles.items() if each <= 1.05 * cycles[best])
    summary = sf95c.said(*words)
    assert f"Best: strip-size={best}, with {cycles[best]:,} cycles" in summary
    assert f"knee at {knee}," in summary or f"the last step, from 2048 to {knee}" in summary
    assert "32 takes" in summary and "limited by host" in summary


def test_the_summary_says_why_a_key_does_nothing(sf95c):
    summary = sf95c.said("steps.f95", "--sweep", "srf.size=1MiB,2MiB")
    assert "srf.size has no effect" in summary
    assert "6000 points throughout, which is all of the loop" in summary
    assert "What binds instead is" in summary
    sf95c("steps.f95")
    assert "sweep the Fortran source" in sf95c.said("steps.stream", "--sweep", "srf.size=1MiB,2MiB")


def test_the_summary_tells_like_warnings_once(sf95c):
    summary = sf95c.said("steps.f95", "--strip-size", 6000, "--sweep", "srf.size=8KiB:32KiB:8KiB")
    assert summary.count("At srf.size=") == 1
    assert "and likewise at 3 more" in summary


def test_the_knee_of_a_valley_is_its_lower_edge(sf95c, root):
    summary = sf95c.said(root / "examples" / "loops.f95", "--measure", "heavy", "--sweep",
                         "strip-size=400,1000,2048,4500,10000")
    assert "knee at 1000, which is within 5% of the best, as is all up to 4500" in summary


def test_a_strip_is_reported_as_the_run_used_it(sf95c):
    Path("read.f95").write_text("real, allocatable :: a(:)\nread *, n\nallocate (a(n))\n"
                                "a = [(sqrt(i + 0.5), i = 1, n)]\nprint *, a(n)\nend\n")
    strip = sf95c.result("read.f95", stdin="100")["strip"]
    assert (strip["size"], strip["shape"], strip["limited_by"]) == (100, [100], "extent")


def test_a_loop_that_only_repeats_is_no_extent_of_a_strip(sf95c):
    Path("again.f95").write_text("real :: a(4000) = 1, b(4000) = 2\nread *, n\ndo k = 1, n\n"
                                 "a = a + 0.001 * b\nend do\nprint *, a(1)\nend\n")
    assert sf95c.result("again.f95", stdin="500")["strip"]["size"] <= 4000


def test_a_bare_name_is_taken_for_a_parameter(sf95c):
    assert "param.nx" in sf95c.said("steps.f95", "--sweep", "nx=16,32", status=2)


def test_a_remark_explains_the_cliff_at_long_strips(sf95c, root):
    words = [root / "examples" / "loops.f95", "--measure", "light", "--remarks", "--strip-size"]
    assert ["take turns" in sf95c.said(*words, size) for size in (4500, 5400)] == [False, True]


def test_warns_of_a_program_that_times_itself(sf95c):
    Path("timed.f95").write_text("real :: a(4000) = 1, t = 0\ndo while (t < 1e-3)\n a = a * 1.0001\n"
                                 " call cpu_time(t)\nend do\nprint *, a(1)\nend\n")
    summary = sf95c.said("timed.f95", "--sweep", "host.cycles_per_instruction=1000,4000")
    assert "its work changes" in summary
    assert float(re.search(r"1000 is best, and 4000 takes (\S+) times", summary)[1]) > 2
    assert "its work changes" not in sf95c.said("timed.f95", "--sweep", "clock_mhz=100,400", "--measure",
                                                "timed.f95:2", "--measure-count", 3)
