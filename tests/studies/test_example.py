"""docs/example.md shows real output. Each `$ sf95c` there is run, and `...` stands for any text."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "example.md").read_text()
SOURCE = (ROOT / "examples" / "average.f95").read_text()
BLOCKS = re.findall(r"^```\n\$ sf95c (.*?)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_the_page_shows_each_stage():
    stages = [stage for command, _ in BLOCKS for stage in re.findall(r"--emit (\w+)", command)]
    assert stages == ["dc", "plan", "kernels", "schedule", "stream"]


def test_its_loop_is_that_of_the_example():
    assert re.search(r"```fortran\n(.*?)```", PAGE, re.DOTALL)[1] in SOURCE


@pytest.mark.parametrize("command, shown", BLOCKS, ids=[command for command, _ in BLOCKS])
def test_the_output_is_real(sf95c, command, shown):
    Path("average.f95").write_text(SOURCE)
    done = sf95c(*shlex.split(command))
    rest = done.stdout + done.stderr
    for piece in re.split(r"\s*\.\.\.\s*", shown):
        assert piece in rest
        rest = rest[rest.index(piece) + len(piece):]
