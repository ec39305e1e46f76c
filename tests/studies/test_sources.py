"""Which files INCLUDE and the preprocessor read, and what they make of them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SHOW = "print '(i0)', n\nend\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_an_include_leaves_a_linked_folder_for_its_real_parent(sf95c):
    write({"deep/src/main.f95": "include '../size.inc'\n" + SHOW, "deep/size.inc": "parameter (n = 1)\n",
           "size.inc": "parameter (n = 2)\n"})
    Path("link").symlink_to("deep/src")
    assert sf95c("link/main.f95", "--simulate").stdout == "1\n"


def test_an_include_that_cannot_be_read_is_an_error(sf95c):
    write({"main.f95": "include 'size.inc'\n" + SHOW})
    Path("size.inc").symlink_to("gone")
    assert "main.f95:1:10: error" in sf95c.said("main.f95", status=1)
    Path("size.inc").unlink()
    Path("size.inc").mkdir()
    assert "main.f95:1:10: error" in sf95c.said("main.f95", status=1)


def test_a_file_cannot_include_itself_by_another_path(sf95c):
    write({"src/main.f95": "include 'a.inc'\nend\n", "src/a.inc": "include '../src/a.inc'\n"})
    assert "would include itself" in sf95c.said("src/main.f95", status=1)


def test_a_nested_include_looks_beside_the_main_file_first(sf95c):
    places = ["src", "first", "second"]
    write({"src/main.f95": "include 'outer.inc'\n" + SHOW, "second/outer.inc": "include 'size.inc'\n",
           **{f"{place}/size.inc": f"parameter (n = {n})\n" for n, place in enumerate(places)}})
    for n, place in enumerate(places):
        assert sf95c("src/main.f95", "-Ifirst", "-Isecond", "--simulate").stdout == f"{n}\n"
        Path(place, "size.inc").unlink()


def test_a_piped_source_is_preprocessed(sf95c):
    source = "#define N 3\nn = N\n" + SHOW
    assert sf95c("--cpp", "/dev/stdin", "--simulate", stdin=source).stdout == "3\n"
    assert "/dev/stdin:2:" in sf95c.said("--cpp", "/dev/stdin", stdin=source.replace("3", "*"), status=1)


@pytest.mark.parametrize("marker", ['#line 40 "model.fypp"', '# 40 "model.fypp"'])
def test_a_line_marker_may_name_an_absent_file(sf95c, marker):
    write({"main.F90": f"n = 1\n{marker}\nn = N\n" + SHOW})
    refusal = sf95c.said("main.F90", "-DN=*", status=1)
    assert "model.fypp:40:" in refusal and "40 |" not in refusal
    assert '"model.fypp"' not in sf95c("main.F90", "--sweep", "define.N=1", "--dry-run").stdout


def test_the_macros_are_those_of_gfortran_12(sf95c):
    write({"empty.F90": ""})
    listed = subprocess.check_output(["gfortran", "-E", "-dM", "empty.F90"], text=True)
    macros = dict(re.findall(r"#define (\w+) (.*)", listed))
    if macros["__VERSION__"] != '"12.2.0"' or "__GFC_REAL_10__" not in macros:
        pytest.skip("this is another gfortran")
    tests = "".join(f"if ({name} /= {value}) print *, '{name}'\n" for name, value in macros.items())
    write({"main.F90": f"implicit none\n{tests}print '(a)', 'same'\nend\n"})
    assert sf95c("main.F90", "--simulate").stdout == "same\n"


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_the_preprocessor_may_be_clangs(sf95c, folder, monkeypatch):
    Path("cpp").symlink_to(shutil.which("clang"))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    write({"main.F90": "#include \"n.h\"\nn = N + len('a' // 'b')\n" + SHOW, "n.h": "#define N __GNUC__\n"})
    assert sf95c("main.F90", "--simulate").stdout == "14\n"


@pytest.mark.parametrize("forms, printed", [
    (["--free-form", "--fixed-form"], "1\n"), (["--fixed-form", "--free-form"], "12\n"),
    (["--fixed-form", "--free-form", "--fixed-form"], "1\n"),
])
def test_the_last_form_holds(sf95c, forms, printed):
    write({"main.f95": "      n = 1".rjust(72) + "2\n      print '(i0)', n\n      end\n"})
    assert sf95c("main.f95", "--simulate", *forms).stdout == printed
