"""Residents and strip sizes depend on each other, so the default must find the pairs that forced sizes do."""

import pytest


@pytest.mark.parametrize("program, size", [
    ("workloads/swim.f95", 512),  # long strips in single buffers beat any resident
    ("programs/plate.f95", 1024),  # a part of the grid beats the whole, but only with long strips
])
def test_the_default_is_as_fast_as_a_forced_size_in_a_small_srf(sf95c, root, program, size):
    def cycles(*flags):
        return sf95c.result(root / "bench" / program, "--set", "srf.size=64KiB", *flags)["cycles"]

    assert cycles() < 1.03 * cycles("--strip-size", size)
