"""What a report says of loops, limits and advice is confirmed by changing the machine."""

import json
import re
from pathlib import Path

import pytest

TRIAD = """\
integer, parameter :: n = 100000
real :: a(n), b(n), c(n)
b = 1
c = 2
do k = 1, 4
  a = b + k * c
  print *, a(k)
end do
end
"""

REACTION = """\
integer, parameter :: n = 128
real, dimension(n,n) :: u, v, du, dv
u = 1
v = 0
v(30:40,30:40) = 0.25
du = 0
dv = 0
do k = 1, 50
  du(2:n-1,2:n-1) = u(:n-2,2:n-1) + u(3:,2:n-1) + u(2:n-1,:n-2) + u(2:n-1,3:) - 4 * u(2:n-1,2:n-1)
  dv(2:n-1,2:n-1) = v(:n-2,2:n-1) + v(3:,2:n-1) + v(2:n-1,:n-2) + v(2:n-1,3:) - 4 * v(2:n-1,2:n-1)
  du = 0.16 * du - u * v * v + 0.035 * (1 - u)
  v = v + 0.08 * dv + u * v * v - 0.1 * v
  u = u + du
end do
print *, u(33,33)
end
"""

# The set-up streams, and the chase costs nearly all.
CHASE = """\
integer, parameter :: n = 5000
integer :: next(n)
do i = 1, n
  next(i) = mod(7 * i, n) + 1
end do
k = 1
do i = 1, 200000
  k = next(k)
end do
print *, k
end
"""

WIDE = f"""\
integer, parameter :: n = 4000
real :: y(n), {", ".join(f"x{each}(n)" for each in range(12))}
{chr(10).join(f"call random_number(x{each})" for each in range(12))}
do k = 1, 20
  y = {" + ".join(f"x{each}" for each in range(12))}
  print *, y(k) < 12
end do
end
"""

POWER = """\
integer, parameter :: n = 200
real :: a(n, n), v(n), w(n)
forall (i = 1:n, j = 1:n) a(i, j) = 1.0 / (i + j)
v = 1
do k = 1, 10
  w = matmul(a, v)
  s = sqrt(sum(w * w))
  v = w / s
end do
print *, s
end
"""

BLUR = """\
integer, parameter :: n = 128
real :: a(n, n), b(n, n)
call random_number(a)
b = a
do k = 1, 6
  b(2:n-1, 2:n-1) = 0.2 * (a(2:n-1, 2:n-1) + a(:n-2, 2:n-1) + a(3:, 2:n-1) + a(2:n-1, :n-2) + a(2:n-1, 3:))
  a(2:n-1, 2:n-1) = 0.2 * (b(2:n-1, 2:n-1) + b(:n-2, 2:n-1) + b(3:, 2:n-1) + b(2:n-1, :n-2) + b(2:n-1, 3:))
end do
print *, sum(a)
end
"""


@pytest.fixture(autouse=True)
def programs(folder):
    for name, text in {"triad": TRIAD, "chase": CHASE, "wide": WIDE}.items():
        Path(f"{name}.f95").write_text(text)


def settings(texts):
    return [f"--set={each}" for each in texts]


def test_the_costliest_loop_leads_though_it_is_on_the_host(sf95c):
    result = sf95c.result("chase.f95")
    chase, set_up = result["loops"]
    assert (chase["line"], chase["runs_on"], chase["limit"]) == (7, "host", "host")
    assert (set_up["line"], set_up["runs_on"]) == (3, "clusters")
    assert 0.9 * result["cycles"] < chase["cycles"] <= result["cycles"] - set_up["cycles"]
    assert re.search(r"Loops .*? chase.f95:7 ", sf95c.said("chase.f95", "--simulate"))


def test_loops_are_the_same_from_a_stream_file_and_in_both_engines(sf95c):
    loops = sf95c.result("wide.f95", "-o", "wide.stream")["loops"]
    assert sf95c.result("wide.stream", "--engine", "reference")["loops"] == loops


@pytest.mark.parametrize("program", ["triad.f95", "gemm.f95"])
def test_only_strips_that_the_srf_limits_are_said_to_be(sf95c, root, program):
    source = program if Path(program).exists() else root / "examples" / "routines" / program
    strips = {size: sf95c.result(source, "--set", f"srf.size={size}KiB")["strip"]
              for size in (8, 32, 4096, 16384)}
    assert strips[8]["limited_by"] == "srf_capacity" and strips[32]["size"] > strips[8]["size"]
    assert strips[16384]["limited_by"] != "srf_capacity"


def test_the_peaks_of_the_dram_and_the_generators_are_told_apart(sf95c):
    words = ["triad.f95", "--set", "memory.channels=32"]
    peak = sf95c.result(*words)["peak"]
    assert (peak["dram_gb_per_s"], peak["generators_gb_per_s"]) == pytest.approx((12.8, 1.6))
    assert re.search(r"of the DRAM's 12.8 .*of the generators' 1.60", sf95c.said(*words, "--simulate"))


@pytest.mark.parametrize("program", ["triad.f95", "chase.f95", "steps.f95", "wide.f95"])
def test_advice_gains_a_tenth(sf95c, program):
    result = sf95c.result(program)
    assert 1 <= len(result["advice"]) <= 3 and not any("clock" in each for each in result["advice"])
    assert sf95c.result(program, *settings(result["advice"]))["seconds"] < result["seconds"] / 1.1


def test_the_report_says_when_it_has_no_advice(sf95c):
    words = ["chase.f95", *settings(["host.cycles_per_access=1", "host.cycles_per_operation=1"])]
    assert sf95c.result(*words)["advice"] == []
    assert "No advice" in sf95c.said(*words, "--simulate")


def test_a_cut_kernel_names_the_key_that_mends_it(sf95c):
    def wants(*words):
        loop = next(each for each in sf95c.result("wide.f95", *words)["loops"] if each["line"] == 16)
        return [each["for_want_of"] for each in loop["gave_up"]]

    assert "srf.cluster_buffers" in wants()
    assert "srf.cluster_buffers" not in wants("--set", "srf.cluster_buffers=16")


def test_lost_double_buffers_are_named(sf95c):
    assert re.search("double buffers.*for want of srf.size",
                     sf95c.said("triad.f95", "--simulate", "--strip-size", 9000))


def test_explain_reports_runs_that_can_be_repeated(sf95c):
    result = sf95c.result("triad.f95", "--explain")
    speedups = [each["speedup"] for each in result["sensitivity"]]
    assert len(speedups) > 15 and speedups == sorted(speedups, reverse=True) and speedups[0] > 1.5
    best = result["sensitivity"][0]
    again = sf95c.result("triad.f95", *settings(best["set"]))
    assert result["seconds"] / again["seconds"] == pytest.approx(best["speedup"])
    assert again["area"]["total_mm2"] / result["area"]["total_mm2"] == pytest.approx(best["area_ratio"])
    assert result["advice"] in [each["set"] for each in result["sensitivity"]]
    assert sf95c.result("triad.f95", "--explain", "-j", 1)["sensitivity"] == result["sensitivity"]


def test_explain_runs_the_program_on_copies_of_its_input_and_files(sf95c):
    done = sf95c("files.f95", "--simulate", "--explain", stdin="2\n")
    assert (done.stdout, Path("last.txt").read_text()) == ("12.0\n", "6010.0\n")


def test_compare_leads_with_what_differs_and_the_loop_that_changed_most(sf95c):
    sf95c("chase.f95", "--simulate", "--json", "a.json")
    sf95c("chase.f95", "--simulate", "--json", "b.json", "--set", "host.cycles_per_access=1")
    shown = sf95c("--compare", "a.json", "b.json").stdout
    cycles = [f"{json.loads(Path(each).read_text())['cycles']:,}" for each in ("a.json", "b.json")]
    places = [shown.index(each) for each in ("host.cycles_per_access", *cycles, "chase.f95:7")]
    assert places == sorted(places)


def test_compare_follows_loops_that_an_edit_has_moved(sf95c):
    sf95c("chase.f95", "--simulate", "--json", "a.json")
    Path("chase.f95").write_text("!\n" * 4 + CHASE)
    sf95c("chase.f95", "--simulate", "--json", "b.json")
    shown = sf95c("--compare", "a.json", "b.json").stdout
    assert "paired in order" in shown and not re.search(r" [-+][1-9]", shown)


@pytest.mark.parametrize("content", ["", "{", "[1, 2]", '{"schema": 1}'])
def test_compare_refuses_what_is_no_result(sf95c, content):
    sf95c("steps.f95", "--simulate", "--json", "a.json")
    Path("b.json").write_text(content)
    assert "b.json" in sf95c.said("--compare", "a.json", "b.json", status=1)


def test_a_larger_srf_is_not_slower(sf95c, root):
    rows = sf95c.rows(root / "examples" / "transp.f95", "--machine", "ft64", "--sweep",
                      "srf.size=64KiB:2048KiB:x2")
    cycles = [int(each["cycles"]) for each in rows]
    assert all(each <= 1.03 * min(cycles[:place + 1]) for place, each in enumerate(cycles))


@pytest.mark.parametrize("name, sizes", [("lattice", "96KiB,128KiB"), ("molecules", "128KiB,512KiB"),
                                         ("fourier", "32KiB,128KiB"), ("multigrid", "64KiB,96KiB"),
                                         ("multigrid", "384KiB,2MiB")])
def test_more_room_does_not_lead_to_worse_strips_or_residents(sf95c, root, name, sizes):
    source = root / "bench" / "applications" / f"{name}.f95"
    smaller, larger = sf95c.rows(source, "--sweep", "srf.size=" + sizes)
    assert int(larger["cycles"]) < 1.03 * int(smaller["cycles"])


def test_more_room_does_not_lead_to_a_worse_tile_for_steps_that_run_ahead(sf95c, root):
    rows = sf95c.rows(root / "bench" / "programs" / "plate.f95", "--sweep", "srf.size=64KiB:256KiB:32KiB")
    cycles = [int(each["cycles"]) for each in rows]
    assert all(each <= 1.03 * min(cycles[:place + 1]) for place, each in enumerate(cycles))


def test_more_room_does_not_hide_a_tile_that_the_host_binds(sf95c):
    Path("react.f95").write_text(REACTION)
    smaller, larger = sf95c.rows("react.f95", "--sweep", "srf.size=128KiB,192KiB")
    assert int(larger["cycles"]) < 0.9 * int(smaller["cycles"])


def test_a_kernel_counts_once_however_often_a_tile_calls_it(sf95c):
    Path("react.f95").write_text(REACTION)
    said = sf95c.said("react.f95", "--remarks")
    assert re.search(r" (\d) kernels: .* it is cut into \1 kernels", said)


def test_words_that_share_a_burst_cross_the_drams_bus_once(sf95c, root):
    words = root / "bench" / "programs" / "frames.f95", "--machine", "modern"
    result = sf95c.result(*words)
    gigabytes = (result["dram"]["reads"] + result["dram"]["writes"]) * 64 / 1e9
    assert gigabytes < 0.9 * result["words"]["memory"] * 8 / 1e9
    shares = re.findall(r"([\d.]+)% of the DRAM's", sf95c.said(*words, "--simulate"))
    assert float(shares[0]) == pytest.approx(100 * gigabytes / result["seconds"] / 256, abs=0.1)
    assert all(float(each) <= 100 for each in shares)


@pytest.mark.parametrize("name, machine", [("programs/options", "imagine"), ("applications/paths", "ft64"),
                                           ("programs/frames", "modern")])
def test_advice_holds_where_the_kernels_or_the_mapping_change(sf95c, root, name, machine):
    words = root / "bench" / f"{name}.f95", "--machine", machine
    before = sf95c.result(*words)
    after = sf95c.result(*words, *(f"--set={each}" for each in before["advice"]))
    assert before["seconds"] > 1.1 * after["seconds"]


def test_generators_alone_are_not_advised_where_the_dram_is_full(sf95c, root):
    advice = sf95c.result(root / "bench" / "programs" / "frames.f95", "--machine", "modern")["advice"]
    assert not advice or any(each.startswith("memory.channels=") for each in advice)


def test_a_matrix_that_fits_twice_stays_in_the_cheaper_way(sf95c):
    Path("power.f95").write_text(POWER)
    smaller, larger = sf95c.rows("power.f95", "--sweep", "srf.size=256KiB,512KiB")
    assert int(larger["cycles"]) < 1.03 * int(smaller["cycles"])


def test_a_time_tile_that_would_not_grow_does_not_blame_the_srf(sf95c):
    Path("blur.f95").write_text(BLUR)
    smaller, larger = sf95c.rows("blur.f95", "--sweep", "srf.size=128KiB,1MiB")
    assert larger["strip.size"] == smaller["strip.size"] and smaller["strip.limited_by"] == "model"


def test_a_faster_host_does_not_turn_the_mapping_of_many_transforms_bad(sf95c, root):
    rows = sf95c.rows(root / "bench" / "applications" / "fourier.f95", "--sweep",
                      "host.cycles_per_instruction=100,25")
    assert int(rows[1]["cycles"]) < 1.03 * int(rows[0]["cycles"])
