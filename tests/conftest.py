"""For the tests that use the built program as people do. Each runs in an empty folder with two programs."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROGRAM = os.environ.setdefault("SF95C", str(ROOT / "build" / "sf95c"))

# Each step has 3 * n operations on reals, and the start n.
STEPS = """\
program steps
  implicit none
  integer, parameter :: n = 6000, count = 12
  real :: a(n), b(n)
  integer :: i, step
  do i = 1, n
    a(i) = 0.5 * i
  end do
  b = 0
  do step = 1, count
    call mix(a, b, n)
    a(1) = b(n)
  end do
  print *, b(n)
end program steps

subroutine mix(a, b, n)
  integer :: n, i
  real :: a(n), b(n)
  do i = 1, n
    b(i) = 0.25 * b(i) + a(i) * a(i)
  end do
end subroutine mix
"""

# Reads a factor and a file, and writes a file.
FILES = """\
program files
  real :: a(3000), factor, offset
  read *, factor
  open (10, file='offset.txt', status='old')
  read (10, *) offset
  a = [(factor * i + offset, i = 1, 3000)]
  open (11, file='last.txt')
  write (11, '(f0.1)') a(3000)
  print '(f0.1)', a(1)
end
"""


class Command:
    path = PROGRAM

    def __call__(self, *words, status=0, stdin=""):
        done = subprocess.run([PROGRAM, *map(str, words)], input=stdin, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    def result(self, source, *words, **more):
        return json.loads(self(source, "--simulate", "--json", "-", *words, **more).stdout)

    def rows(self, source, *words, **more):
        return list(csv.DictReader(io.StringIO(self(source, "--csv", "-", *words, **more).stdout)))

    def said(self, *words, **more):
        """Standard error, on one line."""
        return " ".join(self(*words, **more).stderr.split())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("steps.f95").write_text(STEPS)
    Path("files.f95").write_text(FILES)
    Path("offset.txt").write_text("10\n")
    return tmp_path


@pytest.fixture
def sf95c():
    return Command()


@pytest.fixture(scope="session")
def root():
    return ROOT
