"""From Python's arguments to a run of sf95c. No shell sees them."""

import os
import re
import shutil
import subprocess
import sysconfig
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

PathName = str | os.PathLike[str]
Sources = PathName | Iterable[PathName]
Value = PathName | float
Option = Value | Iterable[Value] | Mapping[str, Value] | None

SHORT_FLAGS = {"define": "-D", "include": "-I", "jobs": "-j"}
FAILED_RUN = 3


class Error(Exception):
    """sf95c has refused or failed. The text is its message, and `status` its exit status."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def program() -> str:
    """$SF95C; or the sf95c that is installed with this Python, on the PATH, or built in this checkout."""
    name = os.environ.get("SF95C", "sf95c")
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path(), str(Path(__file__).parents[2] / "build")]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise Error(f"cannot find the program {name}\ninstall sf95c, or give its path in the variable SF95C")
    return os.path.abspath(found)


def text_of(value: Value) -> str:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def texts_of(option: Option) -> list[str]:
    if option is None:
        return []
    if isinstance(option, Mapping):
        return [f"{key}={text_of(value)}" for key, value in option.items()]
    if isinstance(option, Iterable) and not isinstance(option, str):
        return [text_of(each) for each in option]
    return [text_of(option)]


def arguments_of(sources: Sources, options: Mapping[str, Option], own: Iterable[str]) -> list[str]:
    """The command line, with the caller's `own` words."""
    words = [os.path.join(".", each) if each.startswith("-") else each for each in texts_of(sources)]
    words += own
    for name, option in options.items():
        if name in ("json", "csv", "resume", "dry_run", "sweep", "emit"):
            raise TypeError(f"'{name}' is no option here: results come back as values, and a sweep's "
                            "`store` keeps them")
        flag = SHORT_FLAGS.get(name, "--" + name.replace("_", "-"))
        if isinstance(option, bool):
            words += [flag] * option
        elif name != "args":
            words += [word for each in texts_of(option) for word in (flag, each)]
    return [*words, "--", *texts_of(options.get("args"))]


def run(arguments: list[str], stdin: str, folder: PathName | None = None) -> tuple[str, str]:
    """Standard output and error. A failed run that has results is no error."""
    done = subprocess.run([program(), *arguments], input=stdin, cwd=folder, capture_output=True,
                          encoding="utf-8", errors="replace", check=False)
    if done.returncode != 0 and not (done.returncode == FAILED_RUN and done.stdout):
        raise Error(done.stderr.strip() or f"sf95c has ended with status {done.returncode}", done.returncode)
    return done.stdout, done.stderr


def pass_on_warnings(report: str) -> None:
    for warning in re.findall(r"^\S.*: warning: .*(?:\n .*)*", report, re.MULTILINE):
        warnings.warn(warning, stacklevel=3)
