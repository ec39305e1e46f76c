from pathlib import Path

import pytest

SOURCE = """\
module sizes
  integer, parameter :: n = 4, twice = 2 * n
  double precision, parameter :: h = 0.5d0
  logical, parameter :: loud = .false.
  character(*), parameter :: word = 'none'
end module
program show
  use sizes
  real :: a(twice)
  print '(i0, 1x, f0.12, l2, 1x, a)', size(a), h, loud, word
  call other
end
subroutine other
  parameter (n = 4)
  print '(i0)', n
end
"""


@pytest.fixture(autouse=True)
def source(folder):
    Path("show.f95").write_text(SOURCE)


@pytest.mark.parametrize("settings, printed", [
    (["N=10"], "20 .500000000000 F none 10"),
    (["n=2**5"], "64 .500000000000 F none 32"),
    (["other.n=7"], "8 .500000000000 F none 7"),
    (["sizes.n=7", "n=3"], "14 .500000000000 F none 3"),
    (["h=0.1d0", "loud=true", "word=two words"], "8 .100000000000 T two words 4"),
    (["h=3"], "8 3.000000000000 F none 4"),
])
def test_is_as_if_the_source_had_the_value(sf95c, settings, printed):
    words = [word for each in settings for word in ("--param", each)]
    assert sf95c.result("show.f95", *words)["output"].split() == printed.split()


@pytest.mark.parametrize("declaration, value, literal", [
    ("double precision, parameter :: p = 1", "0.1", "0.1d0"),
    ("real(8), parameter :: p = 1", "-1e-300", "-1d-300"),
    ("real(8), parameter :: p = 1", "sqrt(2.0) / 3", "sqrt(2d0) / 3"),
    ("real(8), parameter :: p = 1", "0.1_4", "0.1"),
    ("real(8), parameter :: p = 1", "epsilon(1.0)", "epsilon(1.0)"),
    ("implicit real*8 (p)\nparameter (p = 1)", "0.1", "0.1d0"),
    ("complex(8), parameter :: p = 1", "(0.1, -0.3)", "(0.1d0, -0.3d0)"),
    ("real, parameter :: p = 1", "10000000000", "1e10"),
    ("integer(8), parameter :: p = 1", "2**40", "2_8**40"),
    ("integer(8), parameter :: p = 1", "-9007199254740993", "-9007199254740993_8"),
])
def test_a_value_takes_the_kind_of_the_parameter(sf95c, declaration, value, literal):
    Path("kind.f95").write_text(f"{declaration}\nprint *, p == {literal}\nend\n")
    assert sf95c("kind.f95", "--simulate", "--param", f"p={value}").stdout.split() == ["T"]


@pytest.mark.parametrize("setting, status, message", [
    ("twise=3", 1, "the nearest is twice"),
    ("a=3", 1, "no scalar PARAMETER 'a'"),
    ("n=2.5", 1, "'n' is INTEGER"),
    ("n=1099511627776", 1, "does not fit"),
    ("n=(", 1, "no Fortran expression"),
    ("n", 2, "NAME=VALUE"),
])
def test_refuses_what_does_not_fit(sf95c, setting, status, message):
    assert message.lower() in sf95c.said("show.f95", "--param", setting, status=status).lower()


def test_warns_of_setting_two_that_differ(sf95c):
    Path("show.f95").write_text(SOURCE.replace("parameter (n = 4)", "parameter (n = 5)"))
    assert "--param other.n=" in sf95c.said("show.f95", "--param", "n=9")


def test_leaves_the_library_alone(sf95c, root):
    source = root / "examples" / "routines" / "gemm.f95"
    result = sf95c.result(source, "--param", "n=24", "--measure", f"{source}:11")
    assert 2 * 24 ** 3 <= result["flops"]["source"] < 2 * 25 ** 3
    assert result["options"]["param"] == ["n=24"]
