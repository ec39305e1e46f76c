"""What the host is charged for, and the scalar baseline."""

from pathlib import Path

import pytest

ONLY_OPERATIONS = ("--set", "host.cycles_per_operation=1", "--set", "host.cycles_per_access=0")


def operations(sf95c, text, *flags):
    Path("host.f95").write_text(text)
    return sf95c.result("host.f95", "--host-only", *ONLY_OPERATIONS, *flags, stdin="500\n")["cycles"]


@pytest.mark.parametrize("flags", [("--host-only",), ("--disable", "streams"), ("--direct", "--host-only")])
def test_host_only_streams_nothing(sf95c, flags):
    result = sf95c.result("steps.f95", *flags)
    assert result["output"] == sf95c.result("steps.f95")["output"]
    assert (result["stream_instructions"], result["kernels"], result["flops"]["clusters"]) == (0, [], 0)
    assert result["breakdown"]["host_scalar"] == result["cycles"] > 12 * 6000 * 30


def test_host_only_overrules_directives(sf95c):
    Path("told.f95").write_text("real :: a(5000) = 1\n!$sf95 strip(256)\ndo i = 1, 5000\na(i) = 2 * a(i)\n"
                                "end do\nprint *, a(9)\nend\n")
    assert sf95c.result("told.f95")["strip"]["size"] == 256
    assert sf95c.result("told.f95", "--host-only")["stream_instructions"] == 0


def test_tests_for_faults_and_input_and_output_are_free(sf95c):
    assert operations(sf95c, "real :: a(900), b(900)\nread *, n\na = 0\nb = 0\nprint *, a(1:n)\nend\n") == \
        operations(sf95c, "real :: a(900), b(900)\na = 0\nb = 0\nend\n") > 0


@pytest.mark.parametrize("flags", [(), ("--direct",)])
def test_each_strip_pays_for_its_loop_and_its_addresses(sf95c, flags):
    def besides_instructions(size):
        result = sf95c.result("steps.f95", *flags, "--measure", "steps.f95:6", "--strip-size", size)
        return result["busy"]["host"] - 100 * result["stream_instructions"]

    # Each of 75 more strips skips two writes; its loop takes six operations, and its address two.
    assert (besides_instructions(40) - besides_instructions(80)) / 75 >= 10


def test_a_strip_computes_no_value_twice(sf95c, root):
    """The places of a matrix that partly stays in the SRF are long formulas with common parts."""
    result = sf95c.result(root / "examples" / "jacobi.f95")
    assert result["busy"]["host"] < 1.25 * 100 * result["stream_instructions"]
