"""Predictions of whole runs, above all of loops whose steps only the run can count."""

from pathlib import Path

import pytest

STEP = "w = 0.5 * w + v + change * 1e-20\nturns = turns + 1\nchange = maxval(abs(w - 2 * v))\n"
OTHER_STEP = "v = 0.75 * v + 0.125 * w * w\nchange = change * 0.5 + minval(v) * 1e-20\n"
LOOPS = {
    "exit": f"do k = 1, 500\n{STEP}if (change < 0.5**n) exit\nend do",
    "while": f"do while (change >= 0.5**n)\n{STEP}end do",
    "count": f"do k = 1, n\n{STEP}end do",
    "two": f"do k = 1, n\n{STEP}end do\nchange = 1\ndo while (change > 0.25**n)\n{OTHER_STEP}end do",
    "repeated": f"do j = 1, 3\nw = 0\ndo k = 1, 99\n{STEP}if (change < 0.5**n) exit\nend do\nend do",
}


def program(loop):
    Path("open.f95").write_text(
        "real :: v(40000), w(40000), change = 9\ninteger :: turns = 0\nread *, n\nv = 1\nw = 0\n"
        f"{loop}\nprint *, turns, w(7), v(9), change\nend\n")
    return "open.f95"


@pytest.mark.parametrize("steps", [3, 17])
@pytest.mark.parametrize("form", LOOPS)
def test_the_prediction_follows_the_steps_that_were_taken(sf95c, form, steps):
    result = sf95c.result(program(LOOPS[form]), stdin=f"{steps}\n")
    assert result["predicted_cycles"] == pytest.approx(result["cycles"], rel=0.1)


def test_a_compiled_program_keeps_the_price_of_a_step(sf95c):
    sf95c(program(LOOPS["exit"]), "-o", "open.stream")
    compiled, direct = (sf95c.result(each, stdin="9\n") for each in ("open.stream", "open.f95"))
    assert compiled["predicted_cycles"] == direct["predicted_cycles"] > 0


@pytest.mark.parametrize("loop", [
    f"do j = 1, n\ndo k = 1, n + j\n{STEP}end do\nend do",
    "do k = 1, n\nw(:9000 * k) = w(:9000 * k) + w(40000) + 1\nend do",
    "j = 500\ndo k = 1, 6\nj = 2 * j\nw(:j) = w(:j) + 1\nif (w(1) > n) exit\nend do",
    f"do k = 1, 9\nif (w(1) > n) cycle\n{STEP}end do",
    f"do k = 1, 9\n{STEP}if (change < 0.5**n) goto 1\nend do\n{OTHER_STEP}1 continue",
])
def test_there_is_none_if_one_count_cannot_tell_what_ran(sf95c, loop):
    assert sf95c.result(program(loop), stdin="3\n")["predicted_cycles"] is None


@pytest.mark.parametrize("preset", ["ddr4-2400", "ddr4-3200", "hbm2"])
@pytest.mark.parametrize("name", ["jacobi", "swim"])
def test_short_transfers_and_those_by_index_are_predicted_on_each_memory(sf95c, root, name, preset):
    result = sf95c.result(root / "bench" / "workloads" / f"{name}.f95", "--machine", "modern", "--set",
                          "memory.preset=" + preset)
    assert result["predicted_cycles"] == pytest.approx(result["cycles"], rel=0.1)
