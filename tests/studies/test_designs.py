"""Sweeps over listed points, under a budget, with a front, and over a suite of programs."""

import csv
import json
import math
from pathlib import Path

import pytest

GRID = ["--sweep", "clusters.count=4,8,16", "--sweep", "srf.size=16KiB,64KiB,256KiB"]
POINTS = "srf.size,clusters.count\n16KiB,4\n64KiB,8\n"


def designs(rows):
    return [(int(each["srf.size"]) // 1024, int(each["clusters.count"])) for each in rows]


@pytest.fixture
def suite(folder):
    Path("long.f95").write_text(Path("steps.f95").read_text().replace("n = 6000", "n = 20000"))
    return ["--sweep", "program=steps.f95,long.f95", "--sweep", "srf.size=16KiB:1024KiB:x4"]


@pytest.mark.parametrize("text", [POINTS, "\ufeff" + POINTS.replace("\n", "\r\n"), POINTS.replace(",", " , "),
                                  POINTS.replace("\n", ",,\n") + ",,,\n\n", POINTS + '"65536","8"'])
def test_points_run_as_listed_however_they_were_saved(sf95c, text):
    Path("points.csv").write_bytes(text.encode())
    assert designs(sf95c.rows("steps.f95", "--points", "points.csv")) == [(16, 4), (64, 8)]


def test_points_combine_with_a_sweep_and_resume(sf95c):
    Path("points.csv").write_text(POINTS)
    words = ["steps.f95", "--points", "points.csv", "--sweep", "param.n=500,900", "--json", "a.json",
             "--resume"]
    sf95c(*words)
    Path("points.csv").write_text(POINTS + "32KiB,2\n")
    plan = json.loads(sf95c(*words, "--dry-run").stdout)
    assert (plan["count"], [each["sweep"]["clusters.count"] for each in plan["points"]]) == (6, [2, 2])


@pytest.mark.parametrize("text, says", [
    (POINTS.replace(",", ";"), "points.csv:1: error: the columns are parted by semicolons"),
    (POINTS.replace("srf.size", "srf.sise"), "srf.size"),
    (POINTS + "32KiB\n", "points.csv:4: error: this row has no value for clusters.count"),
    (POINTS + "32KiB,4,4\n", "points.csv:4: error: this row has 3 cells"),
    ("srf.size\n", "has no points"),
])
def test_a_bad_file_of_points_is_refused_with_its_line(sf95c, text, says):
    Path("points.csv").write_text(text)
    assert says in sf95c.said("steps.f95", "--points", "points.csv", status=1)


def test_where_leaves_out_just_the_points_that_fail(sf95c):
    rows = sf95c.rows("steps.f95", *GRID)
    wanted = [each for each in rows if float(each["area.total_mm2"]) <= 260 and int(each["srf.size"]) > 16384]
    kept = sf95c.rows("steps.f95", *GRID, "--where", "area.total_mm2<=260", "--where", "srf.size > 16KiB")
    assert 1 < len(kept) < 6 and designs(kept) == designs(wanted)


@pytest.mark.parametrize("test, says", [("cycles<5", "known before a run"), ("srf.size", "cannot test"),
                                        ("area.total_mm2<1", "leaves out all 9")])
def test_where_refuses_what_it_cannot_do(sf95c, test, says):
    assert says in sf95c.said("steps.f95", *GRID, "--where", test, status=2)


def test_the_front_has_the_points_that_none_beats(sf95c):
    rows = sf95c.rows("steps.f95", *GRID, "--pareto", "seconds,area.total_mm2")
    scores = [(float(each["seconds"]), float(each["area.total_mm2"])) for each in rows]
    front = [not any(other != own and other[0] <= own[0] and other[1] <= own[1] for other in scores)
             for own in scores]
    assert [each["pareto"] == "true" for each in rows] == front and 1 < sum(front) < len(rows)


def test_a_front_of_what_should_be_high_is_refused(sf95c):
    assert "use seconds" in sf95c.said("steps.f95", *GRID, "--pareto", "gflops,area.total_mm2", status=2)


def test_a_resumed_front_is_found_again(sf95c):
    words = ["steps.f95", "--pareto", "seconds", "--csv", "a.csv", "--resume", "--sweep"]
    sf95c(*words, "clusters.count=1")
    sf95c(*words, "clusters.count=1,8")
    rows = csv.DictReader(Path("a.csv").read_text().splitlines())
    assert [each["pareto"] for each in rows] == ["false", "true"]


def test_a_suite_has_normalised_times_their_mean_and_a_knee(sf95c, suite):
    done = sf95c(*suite, "--csv", "-")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    times = [[float(each["seconds"]) for each in own] for own in (rows[:4], rows[4:])]
    curves = [[each / min(own) for each in own] for own in times]
    means = [math.sqrt(one * other) for one, other in zip(*curves)]
    knee = next(place for place, each in enumerate(means) if each <= 1.05 * min(means))
    assert [float(each["normalised"]) for each in rows] == pytest.approx(curves[0] + curves[1])
    assert [float(each["geometric_mean"]) for each in rows] == pytest.approx(2 * means)
    assert [each["knee"] == "true" for each in rows] == 2 * [place == knee for place in range(4)] and knee > 0
    assert f"The suite's knee is srf.size={['16KiB', '64KiB', '256KiB', '1MiB'][knee]}" in done.stderr


def test_the_front_of_a_suite_counts_designs(sf95c, root):
    said = sf95c.said("--sweep", f"program=steps.f95,{root / 'examples' / 'transp.f95'}", "--sweep",
                      "memory.channels=1,4", "--pareto", "geometric_mean,area.total_mm2")
    assert "has 2 of the designs, from memory.channels=4 (" in said


def test_the_table_has_seconds_where_clocks_differ(sf95c):
    assert "seconds" not in sf95c("steps.f95", "--sweep", "clusters.count=4,8").stdout
    assert "seconds" in sf95c("steps.f95", "--sweep", "clock_mhz=100,200").stdout


def test_the_summary_flags_a_larger_srf_that_is_slower(sf95c):
    words = ["steps.f95", "--sweep", "srf.size=64KiB,128KiB", "--json", "a.json", "--resume"]
    assert "larger SRF is slower" not in sf95c.said(*words)
    smaller, larger = json.loads(Path("a.json").read_text())
    larger.update(cycles=2 * smaller["cycles"], seconds=2 * smaller["seconds"])
    Path("a.json").write_text(json.dumps([smaller, larger]))
    assert "larger SRF is slower" in sf95c.said(*words)
