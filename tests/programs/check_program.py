#!/usr/bin/env python3
"""Runs one Fortran program through sf95c, and compares it with gfortran -O0 -ffp-contract=off.

The output and the stop status must be gfortran's by default, with --direct --check, and with --direct
--strict-fp. In each of those modes the two engines must give the same JSON result. The default must also run
the same from a .stream file. NAME.in, if there is one, is standard input.
Comment lines in the program ask for more:

  ! flags: --set clusters.count=2    one more mode, with these flags
  ! tolerance: 1e-4                  printed reals may differ by this share, except under --strict-fp
  ! arguments: a 'b c'               for the program
  ! remark: TEXT                     --direct --remarks must say TEXT
  ! expect: words.memory <= 3000     on the --direct result; a path may be regions.0.kernels.1.ii
  ! fails: TEXT                      each mode must exit with 3 and say TEXT; gfortran is not run

A comment after a statement, "! becomes: TEXT", asks that the default mode's remarks on that line say TEXT.
"""

import argparse
import difflib
import json
import math
import operator
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 300
FAILED_RUN = 3
MATHLIB = Path(__file__).resolve().parents[2] / "mathlib"
USES_LIBRARY = re.compile(r"\b(mathlib|[sd](gemm|gemv|axpy|dot|scal))\b", re.IGNORECASE)
REAL = re.compile(r"[-+]?(?:\d+\.\d*|\.\d+)(?:[ED][-+]\d+)?")
OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
             ">=": operator.ge, ">": operator.gt}

Result = dict[str, Any]


class Mismatch(Exception):
    """The program did not behave as it should."""


@dataclass
class Ending:
    status: int
    output: str
    errors: str


def execute(command: list[str], given: bytes, folder: Path, seconds: int = TIMEOUT_SECONDS) -> Ending:
    done = subprocess.run(command, input=given, cwd=folder, capture_output=True, timeout=seconds)
    return Ending(done.returncode, done.stdout.decode(errors="surrogateescape"),
                  done.stderr.decode(errors="replace"))


def same_output(got: str, expected: str, tolerance: float) -> bool:
    if tolerance == 0:
        return got == expected

    def words(text: str) -> list[list[str]]:
        return [line.split() for line in REAL.sub(" # ", text).splitlines()]

    def reals(text: str) -> list[float]:
        return [float(real.replace("D", "E")) for real in REAL.findall(text)]

    return words(got) == words(expected) and all(
        math.isclose(ours, theirs, rel_tol=tolerance) for ours, theirs in zip(reals(got), reals(expected)))


def difference(expected: str, got: str, names: tuple[str, str]) -> str:
    lines = difflib.unified_diff(expected.split("\n"), got.split("\n"), *names, n=1, lineterm="")
    return "\n".join(list(lines)[:40]).encode(errors="replace").decode()


def compare_engines(fast: Result, reference: Result) -> None:
    ours, theirs = (json.dumps({**each, "simulation": None, "options": None}, indent=1)
                    for each in (fast, reference))
    if ours != theirs:
        raise Mismatch("the engines disagree\n" + difference(theirs, ours, ("reference", "fast")))


def check_expectation(expectation: str, result: Result) -> None:
    parts = expectation.split()
    if len(parts) != 3 or parts[1] not in OPERATORS:
        raise Mismatch(f"'! expect: {expectation}' is not PATH OPERATOR NUMBER")
    path, comparison, number = parts
    value: Any = result
    try:
        for step in re.findall(r"[^.\[\]]+", path):
            value = value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError, ValueError):
        raise Mismatch(f"the result has no {path}") from None
    if not isinstance(value, (int, float)) or not OPERATORS[comparison](value, float(number)):
        raise Mismatch(f"expected {expectation}, but it is {value}")


class Program:
    def __init__(self, source: Path, sf95c: Path, folder: Path) -> None:
        self.source, self.sf95c, self.folder = source.resolve(), sf95c.resolve(), folder
        self.text = source.read_text(errors="replace")
        given = source.with_suffix(".in")
        self.arguments = shlex.split(" ".join(self.directives("arguments")))
        self.given = given.read_bytes() if given.exists() else b""

    def directives(self, name: str) -> list[str]:
        return re.findall(rf"^\s*! *{name}: *(.*\S)", self.text, re.MULTILINE)

    def tolerance(self) -> float:
        return max(map(float, self.directives("tolerance")), default=0.0)

    def modes(self) -> list[list[str]]:
        usual: list[list[str]] = [[], ["--direct", "--check"], ["--direct", "--strict-fp"]]
        return usual + [shlex.split(flags) for flags in self.directives("flags")]

    def run(self, *flags: str) -> Ending:
        tail = ["--", *self.arguments] if "--simulate" in flags else []
        return execute([str(self.sf95c), str(self.source), *flags, *tail], self.given, self.folder)

    def run_natively(self, gfortran: str) -> Ending:
        flags = ["-O0", "-ffp-contract=off", "-w"]
        library = []
        if USES_LIBRARY.search(self.source.read_text(errors="replace")):
            library = ["mathlib.a"]  # from which the linker takes only what the program lacks
            for step in ([gfortran, *flags, "-std=f95", "-c", *map(str, sorted(MATHLIB.glob("*.f95")))],
                         ["ar", "rc", *library, "mathlib.o", "blas.o"]):
                if (made := execute(step, b"", self.folder)).status != 0:
                    raise Mismatch(f"gfortran refuses the library\n{made.errors}")
        command = [gfortran, *flags, "-std=legacy", str(self.source), *library, "-o", "native"]
        built = execute(command, b"", self.folder)
        if built.status != 0:
            raise Mismatch(f"gfortran refuses the program\n{built.errors}")
        return execute([str(self.folder / "native"), *self.arguments], self.given, self.folder)

    def simulate(self, flags: list[str], expected: Ending) -> Result:
        """The result of a run that ended as expected."""
        file = self.folder / "result.json"
        file.unlink(missing_ok=True)
        ending = self.run("--simulate", "-q", "--json", str(file), *flags)
        if not file.exists():
            raise Mismatch(f"exit status {ending.status}\n{ending.errors}")
        result: Result = json.loads(file.read_text(encoding="utf-8"))
        tolerance = 0.0 if "--strict-fp" in flags else self.tolerance()
        if not same_output(ending.output, expected.output, tolerance):
            shown = difference(expected.output, ending.output, ("gfortran", "sf95c"))
            raise Mismatch(f"the output differs\n{shown}")
        code = result["stop_code"]
        if code % 256 != expected.status or ending.status != (FAILED_RUN if code else 0):
            raise Mismatch(f"stop code {code}, exit status {ending.status}; gfortran's is {expected.status}")
        if sum(result["breakdown"].values()) != result["cycles"]:
            raise Mismatch("the breakdown does not sum to the cycles")
        return {**result, "output": ending.output}

    def check_success(self, flags: list[str], expected: Ending) -> None:
        result = self.simulate(flags or ["-o", "saved.stream"], expected)
        unchecked = [flag for flag in flags if flag != "--check"]  # which shows that it costs no cycles
        compare_engines(result, self.simulate([*unchecked, "--engine", "reference"], expected))
        if not flags:
            self.check_saved(result)
        if flags == ["--direct", "--check"]:
            for expectation in self.directives("expect"):
                check_expectation(expectation, result)

    def check_saved(self, result: Result) -> None:
        """A .stream file runs under the checker, which objects to what any timing could make wrong."""
        command = [str(self.sf95c), "saved.stream", "--simulate", "--", *self.arguments]
        ending = execute(command, self.given, self.folder)
        if ending.output != result["output"] or f"\n{result['cycles']:,} cycles" not in ending.errors:
            raise Mismatch(f"the saved program runs differently\n{ending.errors}")

    def check_failure(self, flags: list[str]) -> None:
        for engine in ("fast", "reference"):
            ending = self.run("--simulate", "-q", *flags, "--engine", engine)
            for text in self.directives("fails"):
                if ending.status != FAILED_RUN or not says(ending, text):
                    raise Mismatch(f"the {engine} engine should fail with '{text}'; "
                                   f"exit status {ending.status}\n{ending.errors}")

    def check_line_remarks(self) -> None:
        wanted = [(number, text) for number, line in enumerate(self.text.splitlines(), 1)
                  for text in re.findall(r"! becomes: *(.*\S)", line)]
        if not wanted:
            return
        remarks = re.split(r"^(?=\S)", self.run("--remarks", "-o", "program.stream").errors,
                           flags=re.MULTILINE)
        for number, text in wanted:
            own = "".join(each for each in remarks
                          if each.startswith(f"{self.source}:{number}:") or f"loop at line {number} " in each)
            if not says(Ending(0, "", own), text):
                raise Mismatch(f"no remark on line {number} says '{text}'\n{own}")

    def check_remarks(self) -> None:
        wanted = self.directives("remark")
        if wanted:
            ending = self.run("--direct", "--remarks", "-o", "program.stream")
            missing = [text for text in wanted if not says(ending, text)]
            if missing:
                raise Mismatch(f"no remark says {missing}\n{ending.errors}")


def says(ending: Ending, text: str) -> bool:
    """Whether sf95c's own words hold the text; the source lines that it quotes do not count."""
    return text in re.sub(r"^ *\d* \|.*$", "", ending.errors, flags=re.MULTILINE)


def mismatches(source: Path, sf95c: Path, gfortran: str) -> list[str]:
    found = []
    with tempfile.TemporaryDirectory() as folder:
        program = Program(source, sf95c, Path(folder))
        expected = None if program.directives("fails") else program.run_natively(gfortran)
        for flags in program.modes():
            try:
                if expected:
                    program.check_success(flags, expected)
                else:
                    program.check_failure(flags)
            except Mismatch as mismatch:
                found.append(f"sf95c {source} --simulate {shlex.join(flags)}: {mismatch}")
        try:
            program.check_remarks()
            program.check_line_remarks()
        except Mismatch as mismatch:
            found.append(f"sf95c {source} --remarks: {mismatch}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--sf95c", type=Path, default=Path("build/sf95c"))
    parser.add_argument("--gfortran", default="gfortran")
    arguments = parser.parse_args()
    try:
        found = mismatches(arguments.source, arguments.sf95c, arguments.gfortran)
    except Mismatch as mismatch:
        found = [str(mismatch)]
    for each in found:
        print(each, end="\n\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
