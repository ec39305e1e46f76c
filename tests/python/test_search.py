import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas
import pytest

import sf95

SPACE = {"srf.size": "8KiB:64KiB:x2", "clusters.count": [2, 4, 8, 16], "memory.channels": [1, 4]}
BUDGET = "area.total_mm2<=260"


def designs(frame):
    return sorted(map(tuple, frame[list(SPACE)].values.tolist()))


def test_a_search_of_the_whole_space_finds_the_front_of_the_sweep():
    whole = sf95.sweep("steps.f95", SPACE, where=BUDGET, pareto=["seconds", "area.total_mm2"], store="a.json")
    found = sf95.search("steps.f95", SPACE, where=BUDGET, designs=1000, store="a.json")
    assert len(whole) < 32 and designs(found) == designs(whole)
    assert designs(found[found.pareto]) == designs(whole[whole.pareto])
    assert sf95.simulate("steps.f95", set=found.attrs["best"]).seconds == whole.seconds.min()


def test_a_search_keeps_to_its_runs_and_goes_on_from_its_store():
    first = sf95.search("steps.f95", SPACE, where=BUDGET, designs=8, store="a.json")
    assert len(json.loads(Path("a.json").read_text())) == len(first) == 8

    class Counting(ThreadPoolExecutor):
        tasks = 0

        def submit(self, *task):
            self.tasks += 1
            return super().submit(*task)

    with Counting(2) as executor:
        more = sf95.search("steps.f95", SPACE, where=BUDGET, designs=11, store="a.json", executor=executor)
    assert executor.tasks == 3 and set(designs(first)) < set(designs(more))
    assert more["area.total_mm2"].max() <= 260


def test_each_design_runs_every_problem_and_is_judged_by_their_mean():
    keys = {"machine": ["imagine", "ft64"], "clusters.count": [4, 8], "param.n": [300, 9000]}
    found = sf95.search("steps.f95", keys, against="energy.total_joules")
    assert len(found) == 8
    assert tuple(found.attrs["best"].values()) == found.groupby(list(keys)[:2]).seconds.prod().idxmin()


def test_a_search_that_cannot_start_says_why():
    with pytest.raises(sf95.Error, match="passes `where`"):
        sf95.search("steps.f95", SPACE, where="area.total_mm2<1")
    with pytest.raises(ValueError, match="needs a key of the machine"):
        sf95.search("steps.f95", {"param.n": [1, 2]})
    with pytest.raises(ValueError, match="no column price"):
        sf95.search("steps.f95", SPACE, against="price", designs=1)


def test_points_are_a_frame_or_a_file_and_reach_workers(folder):
    Path("mine.toml").write_text('base = "imagine"\n[clusters]\ncount = 4\n')
    points = pandas.DataFrame({"program": [folder / "steps.f95"] * 2,
                               "machine": [folder / "mine.toml", "ft64"]})
    points.to_csv("points.csv", index=False)
    with ThreadPoolExecutor(2) as executor:
        frames = [sf95.sweep([], points=points), sf95.sweep([], points=points, executor=executor),
                  sf95.sweep([], points="points.csv", executor=executor)]
    wanted = [sf95.simulate("steps.f95", machine=each).cycles for each in points.machine]
    assert [list(each.cycles) for each in frames] == [wanted] * 3


def test_a_suite_has_its_columns():
    Path("short.f95").write_text(Path("steps.f95").read_text().replace("n = 6000", "n = 900"))
    frame = sf95.sweep([], {"program": ["steps.f95", "short.f95"], "srf.size": "8KiB,64KiB"})
    assert list(frame.normalised) == list(frame.seconds / frame.groupby("program").seconds.transform("min"))
    assert list(frame[frame.knee]["srf.size"]) == [65536] * 2
    assert frame.advice[0].split() == sf95.simulate("steps.f95", set={"srf.size": "8KiB"}).advice


def test_a_result_has_its_loops_and_experiments():
    result = sf95.simulate("steps.f95", explain=True)
    assert (result.loops[0].line, result.loops[0].runs_on) == (20, "clusters")
    assert result.loops[0].strip == result.strip and result.sensitivity[0]["speedup"] > 1
