"""Runs sf95c --sweep for the other scripts here."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
SF95C = BENCH.parent / "build" / "sf95c"
MACHINES = ("imagine", "imagine-500")

Result = dict[str, Any]


def sweep(source: Path | str, key: str, values: str, *flags: str) -> list[Result]:
    """The results of a file, or of a program's text, at each value."""
    with tempfile.NamedTemporaryFile("w", suffix=".f95") as file:
        if isinstance(source, str):
            print(source, file=file, flush=True)
            source = Path(file.name)
        command = [str(SF95C), str(source), "--sweep", f"{key}={values}", "--json", "-", "-q", *flags]
        results: list[Result] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return results


def error(result: Result) -> float | None:
    predicted = result["predicted_cycles"]
    return predicted and float(predicted / sum(each["cycles"] for each in result["regions"]) - 1)
