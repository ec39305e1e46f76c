from pathlib import Path

import pytest

STEP = 3 * 6000


def flops(result):
    return result["flops"]["clusters"] + result["flops"]["host"]


def write(body, declarations=""):
    """The body starts at line 4."""
    Path("part.f95").write_text(f"real :: a(2000) = 1\ninteger :: i, j, m = 0\n{declarations}\n{body}\nend\n")


@pytest.mark.parametrize("part", ["mix", "MIX", "steps.f95:10", "./steps.f95:11"])
def test_counts_the_part_alone_and_leaves_the_output(sf95c, part):
    whole = sf95c.result("steps.f95")
    result = sf95c.result("steps.f95", "--measure", part)
    assert flops(result) == 12 * STEP < flops(whole)
    assert result["measured"]["count"] == 12
    assert result["output"] == whole["output"]
    assert not result["truncated"]
    assert sum(result["breakdown"].values()) == result["cycles"] < result["measured"]["whole_cycles"]


@pytest.mark.parametrize("part", ["mix", "steps.f95:10", "steps.f95:11"])
def test_stops_after_the_count_on_both_engines(sf95c, part):
    fast, reference = (sf95c.result("steps.f95", "--measure", part, "--measure-count", 5, "--engine", engine)
                       for engine in ("fast", "reference"))
    assert (flops(fast), fast["truncated"], fast["output"], fast["stop_code"]) == (5 * STEP, True, "", 0)
    for key in ("cycles", "breakdown", "words", "dram", "measured"):
        assert fast[key] == reference[key]


def test_a_count_that_is_never_reached_truncates_nothing(sf95c):
    result = sf95c.result("steps.f95", "--measure", "mix", "--measure-count", 13)
    assert (result["measured"]["count"], result["truncated"]) == (12, False)


def test_cycles_and_their_prediction_follow_the_count(sf95c):
    few, many = (sf95c.result("steps.f95", "--measure", "mix", "--measure-count", count) for count in (3, 9))
    assert many["cycles"] == pytest.approx(3 * few["cycles"], rel=0.15)
    assert many["predicted_cycles"] == pytest.approx(3 * few["predicted_cycles"], abs=3)


def test_a_strip_size_reaches_only_the_part(sf95c):
    def sizes(*words):
        sf95c("steps.f95", *words)
        lines = [line.split() for line in Path("steps.stream").read_text().splitlines()]
        return [int(line[line.index("size") + 1]) for line in lines if line[:1] == ["strip"]]

    *start, inside = sizes("--measure", "mix", "--strip-size", 256)
    assert inside == 256
    assert start == sizes("--measure", "mix")[:-1] != sizes("--strip-size", 256)[:-1]


@pytest.mark.parametrize("loop, iterations", [
    ("do j = 20, 1, -3\n a = a + 1\nend do", 7),
    ("do j = 1, 100\n a = a + 1\n if (a(7) > 6) exit\nend do", 6),
    ("do j = 1, 100\n a = a + 1\n if (j == 4) goto 9\nend do\nprint *, 'no'\n9 continue", 4),
    ("do while (m < 5)\n m = m + 1\n a = a + 1\nend do", 5),
    ("do\n a = a + 1\n if (a(1) > 8) exit\nend do", 8),
    ("do j = 1, int(a(1)) + 5\n a = a + 1\n if (j > 1) cycle\n m = 1\nend do", 6),
])
def test_counts_the_iterations_of_any_loop(sf95c, loop, iterations):
    write(loop + "\nprint *, a(2000), m")
    result = sf95c.result("part.f95", "--measure", "part.f95:4")
    assert (result["measured"]["count"], flops(result)) == (iterations, 2000 * iterations)
    assert result["output"] == sf95c.result("part.f95")["output"]
    cut = sf95c.result("part.f95", "--measure", "part.f95:4", "--measure-count", 3)
    assert (cut["measured"]["count"], flops(cut), cut["truncated"]) == (3, 6000, True)


def test_the_count_runs_on_from_one_entry_to_the_next(sf95c):
    write("do i = 1, 9\n print *, i\n do j = 1, 4\n  a = a + j\n end do\nend do\nprint *, a(1)")
    result = sf95c.result("part.f95", "--measure", "part.f95:6", "--measure-count", 10)
    assert (result["measured"]["entries"], result["measured"]["count"], flops(result)) == (3, 10, 20000)
    assert result["output"].split() == ["1", "2", "3"]


def test_a_recursive_call_counts_its_cycles_once(sf95c):
    write("call down(3)\nprint *, a(1)\ncontains\nrecursive subroutine down(k)\n a = a + 1\n"
          " if (k == 0) return\n call down(k - 1)\nend subroutine")
    result = sf95c.result("part.f95", "--measure", "down")
    assert (result["measured"]["count"], flops(result)) == (4, 8000)
    assert result["cycles"] <= result["measured"]["whole_cycles"]


def test_a_stop_inside_the_part_keeps_its_figures(sf95c):
    write("do j = 1, 100\n a = a + 1\n if (a(1) > 3) stop\nend do")
    assert flops(sf95c.result("part.f95", "--measure", "part.f95:4")) == 6000


def test_a_saved_program_still_measures(sf95c):
    words = ["--measure", "mix", "--measure-count", 2]
    sf95c("steps.f95", *words)
    assert sf95c.result("steps.stream")["cycles"] == sf95c.result("steps.f95", *words)["cycles"]


def test_warns_that_measuring_breaks_up_a_nest(sf95c):
    write("do j = 1, 3\n do i = 1, 2000\n  a(i) = a(i) + j\n end do\nend do\nprint *, a(1)")
    assert "measure the loop at line 4" in sf95c.said("part.f95", "--measure", "part.f95:5")


@pytest.mark.parametrize("words, status, message", [
    (["--measure", "mixx"], 1, "the nearest is mix"),
    (["--measure", "steps.f95:5"], 1, "the nearest is at line 6"),
    (["--measure", "step.f95:10"], 1, "the nearest is steps.f95"),
    (["--measure-count", 3], 2, "--measure"),
    (["--measure", "mix", "--measure-count", 0], 2, "--measure-count"),
])
def test_refuses_a_part_that_is_not_there(sf95c, words, status, message):
    assert message in sf95c.said("steps.f95", "--simulate", *words, status=status)


def test_a_part_that_never_runs_is_a_failed_run(sf95c):
    write("read *, m\nif (m > 0) then\n a = a + 1\nend if\nprint *, a(1)")
    assert "part.f95:6" in sf95c.said("part.f95", "--simulate", "--measure", "part.f95:6",
                                      stdin="0", status=3)
