from pathlib import Path

import pytest

import sf95


def test_gives_the_result_of_the_command(sf95c):
    result = sf95.simulate(Path("steps.f95"), set={"srf.size": "32KiB"}, param={"n": 3000}, strip_size=512,
                           disable=["fusion", "unroll"], strict_fp=True, direct=False, machine=None)
    record = sf95c.result("steps.f95", "--set", "srf.size=32KiB", "--param", "n=3000", "--strip-size", 512,
                          "--disable", "fusion+unroll", "--strict-fp")
    assert (result.cycles, result.output, result.words) == (
        record["cycles"], record["output"], record["words"])
    assert result.strip.size == 512
    assert result.regions[0].kernels[0].ii == record["regions"][0]["kernels"][0]["ii"]
    assert result["machine.srf.size"] == 32768
    assert "Where the time went" in result.report


def test_passes_input_arguments_and_macros_as_text():
    Path("-a b.F90").write_text("character(30) :: word\nread *, i\ncall getarg(1, word)\n"
                                "print '(i0, a)', i + M, trim(word)\nend\n")
    result = sf95.simulate("-a b.F90", input="40", define={"M": 2}, args=["; $(ls) --json"])
    assert result.output == "42; $(ls) --json\n"


def test_an_error_has_the_message_and_the_status():
    Path("bad.f95").write_text("x = = 1\nend\n")
    with pytest.raises(sf95.Error, match="bad.f95:1") as caught:
        sf95.simulate("bad.f95")
    assert caught.value.status == 1
    with pytest.raises(sf95.Error, match="--strip-sise"):
        sf95.simulate("steps.f95", strip_sise=3)
    with pytest.raises(sf95.Error, match="cycles"):
        sf95.simulate("steps.f95", max_cycles=100)


def test_a_stop_code_is_a_result():
    Path("stops.f95").write_text("stop 7\nend\n")
    assert sf95.simulate("stops.f95").stop_code == 7


def test_a_warning_becomes_pythons():
    with pytest.warns(UserWarning, match="steps.f95"):
        sf95.simulate("steps.f95", strip_size=6000, set={"srf.size": "8KiB"})


def test_a_missing_program_is_named(monkeypatch):
    monkeypatch.setenv("SF95C", "/no/sf95c")
    with pytest.raises(sf95.Error, match="cannot find the program /no/sf95c"):
        sf95.simulate("steps.f95")
