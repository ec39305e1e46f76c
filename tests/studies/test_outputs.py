"""No output destroys an input of its command, or a study."""

import os
import subprocess
from pathlib import Path

import pytest

# The name of the last file is known only when the program runs.
FILES = {
    "main.F90": """\
#include "macros.h"
include 'size.inc'
character(9) :: name
open (8, file='in.dat')
read (8, *) i
write (name, '(a, i0)') 'part', i
open (9, file=name, iostat=j)
read (9, *, iostat=j) k
print *, n + M + k
end
""",
    "macros.h": "#define M 1\n",
    "size.inc": "parameter (n = 2)\n",
    "in.dat": "7\n",
    "part7": "3\n",
    "mine": "base = 'base.toml'\n",
    "base.toml": "base = 'imagine'\n",
}
PROGRAM = ["main.F90", "--machine", "mine"]
SWEEP = ["--sweep", "memory.channels=1,2"]


@pytest.fixture(autouse=True)
def inputs(folder):
    for name, text in FILES.items():
        Path(name).write_text(text)


def contents():
    return {each: each.read_bytes() for each in Path().rglob("*") if each.is_file()}


def assert_refused(sf95c, *words):
    before = contents()
    assert "would overwrite" in sf95c.said(*words, status=2)
    assert contents() == before


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("words", [["--simulate", "--csv"], [*SWEEP, "--csv"]], ids=["run", "sweep"])
def test_no_input_is_overwritten(sf95c, words, name):
    assert_refused(sf95c, *PROGRAM, *words, name)


@pytest.mark.parametrize("words", [
    *[["--simulate", option] for option in ("-o", "--json", "--html", "--trace", "--dram-trace")],
    ["--simulate", "--check", "--json"], [*SWEEP, "--json"], [*SWEEP, "--html"],
], ids=" ".join)
def test_no_option_overwrites_data(sf95c, words):
    assert_refused(sf95c, *PROGRAM, *words, "part7")


@pytest.mark.parametrize("name", ["size.inc", "macros.h", "in.dat"])
def test_compiling_alone_spares_the_files_that_the_source_names(sf95c, name):
    assert_refused(sf95c, *PROGRAM, "-o", name)


@pytest.mark.parametrize("spelling", ["./part7", "here/part7", "sub/../part7", "soft", "hard", "{}/part7"])
def test_no_spelling_or_link_hides_an_input(sf95c, folder, spelling):
    Path("sub").mkdir()
    Path("here").symlink_to(".")
    Path("soft").symlink_to("part7")
    os.link("part7", "hard")
    assert_refused(sf95c, *PROGRAM, "--simulate", "--json", spelling.format(folder))
    assert_refused(sf95c, *PROGRAM, *SWEEP, "--json", spelling.format(folder))
    assert Path("soft").is_symlink()


def test_a_compiled_program_keeps_its_data(sf95c):
    sf95c("main.F90")
    assert_refused(sf95c, "main.stream", "--simulate", "--csv", "part7")
    assert_refused(sf95c, "main.stream", *SWEEP, "--csv", "in.dat")


def test_the_inputs_of_every_point_are_spared(sf95c):
    assert_refused(sf95c, "--sweep", "program=steps.f95,main.F90", "--shard", "1/2", "--csv", "size.inc")
    assert_refused(sf95c, "steps.f95", "--sweep", "machine=imagine,mine", "--csv", "base.toml")


def test_standard_input_is_spared(sf95c):
    with open("in.dat") as given:
        done = subprocess.run([sf95c.path, "files.f95", "--simulate", "--csv", "in.dat"], stdin=given)
    assert done.returncode == 2 and Path("in.dat").read_text() == FILES["in.dat"]


def test_kept_output_spares_an_input(sf95c):
    Path("kept/args=a").mkdir(parents=True)
    Path("kept/args=a/last.txt").symlink_to("../../offset.txt")
    refusal = sf95c.said("files.f95", "--sweep", "args=a", "--keep-output", "kept", stdin="2\n", status=2)
    assert "would overwrite offset.txt" in refusal and Path("offset.txt").read_text() == "10\n"


def test_kept_output_of_another_study_is_set_aside(sf95c):
    for factor in "223":
        sf95c("files.f95", "--sweep", "args=a", "--keep-output", "kept", stdin=factor)
    kept = {each.name: each.read_text() for each in Path("kept/args=a").glob("last*")}
    assert kept == {"last.txt": "9010.0\n", "last.txt.old": "6010.0\n"}


@pytest.mark.parametrize("kind", ["--csv", "--json"])
@pytest.mark.parametrize("words", [
    ["--sweep", "memory.channels=1", "--csv"], ["--sweep", "clusters.count=4", "--json"],
    ["--sweep", "memory.channels=1", "--html"], ["--simulate", "--csv"], ["--simulate", "--trace"], ["-o"],
], ids=" ".join)
def test_a_study_that_is_replaced_has_a_copy(sf95c, kind, words):
    sf95c("steps.f95", *SWEEP, kind, "study")
    before = Path("study").read_bytes()
    Path("study.old").write_text("taken")
    Path("steps.f95").write_text(Path("steps.f95").read_text() + "! a comment\n")
    assert "study.old2" in sf95c.said("steps.f95", *words, "study")
    assert Path("study.old2").read_bytes() == before != Path("study").read_bytes()
    assert Path("study.old").read_text() == "taken"


def test_a_study_that_is_repeated_has_a_copy_only_if_it_had_more(sf95c):
    for _ in range(2):
        sf95c("steps.f95", *SWEEP, "--csv", "a.csv")
    assert not Path("a.csv.old").exists()
    annotated = Path("a.csv").read_text().replace("\n", ",note\n")
    Path("a.csv").write_text(annotated)
    sf95c("steps.f95", *SWEEP, "--csv", "a.csv")
    assert Path("a.csv.old").read_text() == annotated


def test_the_result_of_a_single_run_is_simply_replaced(sf95c):
    for _ in range(2):
        sf95c("steps.f95", "--simulate", "--csv", "a.csv", "--json", "a.json", "--trace", "a.out", "-o", "b")
    assert list(Path().glob("*.old*")) == []
