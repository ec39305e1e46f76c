"""Area, energy and memories with bursts, as a user of the command sees them."""

import math
from pathlib import Path

import pytest


def test_groups_and_parts_each_sum_to_the_total(sf95c):
    result = sf95c.result("steps.f95")
    for table, total in (("area", "total_mm2"), ("energy", "total_joules")):
        groups = dict(result[table])
        whole = groups.pop(total)
        assert math.isclose(sum(groups.values()), whole)
        assert math.isclose(sum(result[table + "_parts"].values()), whole)
    assert math.isclose(result["watts"] * result["seconds"], result["energy"]["total_joules"])


@pytest.mark.parametrize("machine", ["imagine", "modern"])
def test_both_engines_give_the_same_energy(sf95c, machine):
    fast, reference = (sf95c.result("steps.f95", "--machine", machine, "--engine", engine)["energy_parts"]
                       for engine in ("fast", "reference"))
    assert fast == reference


def test_energy_follows_the_measured_part(sf95c):
    Path("twice.f95").write_text("real :: x(9000)\nx = 1\ndo k = 1, 2\ncall work(x)\nend do\nprint *, x(1)\n"
                                 "end\nsubroutine work(x)\nreal :: x(9000)\nx = x * x + 1\nend\n")
    both, one = (sf95c.result("twice.f95", "--measure", "work", "--measure-count", count) for count in "21")
    assert math.isclose(both["energy_parts"]["units_joules"], 2 * one["energy_parts"]["units_joules"])
    assert math.isclose(both["energy"]["dram_joules"], 2 * one["energy"]["dram_joules"], rel_tol=0.1)


def test_a_sweep_takes_memory_presets_and_gives_every_part(sf95c):
    rows = sf95c.rows("steps.f95", "--sweep", "memory.preset=none,ddr4-3200,hbm2")
    assert [row["memory.preset"] for row in rows] == ["none", "ddr4-3200", "hbm2"]
    for column in ("cycles", "area_parts.memory_interface_mm2", "energy.dram_joules", "watts"):
        assert len({float(row[column]) for row in rows}) == 3


def test_a_sweep_stored_without_prices_is_resumed_on_a_preset_that_now_has_them(sf95c, root):
    stored = root / "tests" / "studies" / "stored"
    for name in ("sum.f95", "sweep-1-ft64.csv"):
        Path(name).write_bytes((stored / name).read_bytes())
    sf95c("sum.f95", "--machine", "ft64", "--sweep", "strip-size=64,128", "--csv", "sweep-1-ft64.csv",
          "--resume")
    heading, old, new = (line.split(",") for line in Path("sweep-1-ft64.csv").read_text().splitlines())
    assert old[heading.index("watts")] == "" and float(new[heading.index("watts")]) > 0


def test_a_sweep_is_not_resumed_at_other_prices(sf95c):
    sweep = ["steps.f95", "--sweep", "strip-size=256,512", "--csv", "a.csv"]
    sf95c(*sweep)
    assert "another machine" in sf95c(*sweep, "--resume", "--set", "technology.node_nm=90", status=1).stderr


@pytest.mark.parametrize("preset", ["ddr4-2400", "ddr4-3200", "hbm2"])
def test_a_transposition_uses_whole_bursts_as_predicted(sf95c, root, preset):
    result = sf95c.result(root / "bench" / "workloads" / "transp.f95", "--machine", "modern", "--set",
                          "memory.preset=" + preset, "--set", "memory.channels=2")
    assert result["words"]["memory"] > 15 * (result["dram"]["reads"] + result["dram"]["writes"])
    assert math.isclose(result["predicted_cycles"], result["cycles"], rel_tol=0.1)


def test_a_transposition_uses_whole_bursts_where_the_generators_are_the_limit(sf95c, root):
    result = sf95c.result(root / "bench" / "workloads" / "transp.f95", "--machine", "ft64", "--set",
                          "memory.preset=hbm2")
    assert result["words"]["memory"] > 15 * (result["dram"]["reads"] + result["dram"]["writes"])


@pytest.mark.parametrize("machine", ["imagine", "ft64"])
@pytest.mark.parametrize("side", [250, 500])
def test_a_transposition_takes_wide_tiles_where_its_rows_do_not_start_on_bursts(sf95c, machine, side):
    Path("turn.f95").write_text(f"real, dimension({side}, {side}) :: a = 1, b\nb = transpose(a)\n"
                                "print *, b(2, 1)\nend\n")
    result = sf95c.result("turn.f95", "--machine", machine, "--set", "memory.preset=ddr4-2400")
    assert result["words"]["memory"] > 10 * (result["dram"]["reads"] + result["dram"]["writes"])


def test_the_summary_names_the_least_energy(sf95c):
    said = " ".join(sf95c.said("steps.f95", "--sweep", "technology.node_nm=180,90").split())
    assert "no effect on the time" in said and "Least energy: technology.node_nm=90, with" in said


def test_a_permutation_for_other_clusters_is_refused(sf95c, root):
    refusal = sf95c(root / "examples" / "fft.stream", "--machine", "ft64", "--simulate", status=1).stderr
    assert "a permutation for 8 clusters, and ft64 has 4" in refusal


def test_the_dram_trace_has_a_line_for_each_burst(sf95c):
    result = sf95c.result("steps.f95", "--machine", "modern", "--dram-trace", "t.txt")
    addresses = [int(line.split()[0], 16) for line in Path("t.txt").read_text().splitlines()]
    assert len(addresses) == result["dram"]["reads"] + result["dram"]["writes"]
    assert all(address % 64 == 0 for address in addresses)


def test_the_fft_example_checks_every_bin(sf95c, root):
    text = (root / "examples" / "fft.stream").read_text()
    assert "All 1024 bins are right" in sf95c(root / "examples" / "fft.stream", "--simulate").stdout
    Path("wrong.stream").write_text(text.replace("ti = add.f32 ri, ir", "ti = subtract.f32 ri, ir"))
    assert "of the transform is wrong" in sf95c("wrong.stream", "--simulate", status=3).stderr
