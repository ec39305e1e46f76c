import json
import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest


def spans_of(name):
    return [each for each in json.loads(Path(name).read_text())["traceEvents"] if each["ph"] == "X"]


def total(spans, categories, field):
    return sum(each["args"][field] for each in spans if each["cat"] in categories)


@pytest.mark.parametrize("words", [[], ["--direct"], ["--measure", "mix", "--measure-count", 3]])
def test_the_traces_add_up_to_the_result_and_change_nothing(sf95c, words):
    result = sf95c.result("steps.f95", "--trace", "t.json", "--dram-trace", "d.txt", *words)
    assert result["breakdown"] == sf95c.result("steps.f95", *words)["breakdown"]
    spans = spans_of("t.json")
    assert total(spans, ["kernel"], "cycles") == sum(each["cycles"] for each in result["kernels"])
    assert total(spans, ["scalar code", "sending"], "cycles") == result["busy"]["host"]
    assert total(spans, ["load", "store", "microcode"], "words") == result["words"]["memory"]
    assert max(each["args"]["cycle"] + each["args"]["cycles"] for each in spans) <= result["cycles"]

    requests = [re.fullmatch(r"0x[0-9A-F]{8} (READ|WRITE) (\d+)", each)
                for each in Path("d.txt").read_text().splitlines()]
    assert Counter(each[1] for each in requests) == {"READ": result["dram"]["reads"],
                                                     "WRITE": result["dram"]["writes"]}
    cycles = [int(each[2]) for each in requests]
    assert cycles == sorted(cycles) and cycles[-1] <= result["cycles"] / 2


def test_spans_have_names_and_times_and_never_overlap_on_a_track(sf95c):
    sf95c("steps.f95", "--simulate", "--direct", "--trace", "t.json")
    spans = sorted(spans_of("t.json"), key=lambda each: (each["tid"], each["ts"]))
    assert {("load a", "steps.f95:21"), ("store b", "steps.f95:21")} <= {
        (each["name"], each["args"].get("line")) for each in spans}
    for one, other in zip(spans, spans[1:]):
        assert one["ts"] == pytest.approx(one["args"]["cycle"] / 200)
        assert one["tid"] != other["tid"] or one["ts"] + one["dur"] <= other["ts"] + 1e-6


def test_both_engines_give_the_same_traces(sf95c):
    for engine in ("fast", "reference"):
        sf95c("steps.f95", "--simulate", "--engine", engine, "--trace", f"{engine}.json",
              "--dram-trace", engine)
    assert Path("fast").read_text() == Path("reference").read_text()
    assert sorted(map(str, spans_of("fast.json"))) == sorted(map(str, spans_of("reference.json")))


def test_any_file_name_stays_text(sf95c):
    Path('a"\\b.f95').write_text(Path("steps.f95").read_text())
    sf95c('a"\\b.f95', "--simulate", "--trace", "t.json")
    assert any(each["args"].get("line", "").startswith('a"\\b.f95:') for each in spans_of("t.json"))


def test_a_failed_run_leaves_its_trace(sf95c):
    sf95c("steps.f95", "--simulate", "--max-cycles", 20000, "--trace", "t.json", status=3)
    assert total(spans_of("t.json"), ["kernel"], "cycles") > 0


def test_a_trace_reaches_the_disk_while_the_run_goes_on(sf95c, folder):
    with subprocess.Popen([sf95c.path, "steps.f95", "--simulate", "--param", "count=1000000000", "--trace",
                           "t.json"]) as process:
        while sum(each.stat().st_size for each in folder.glob("t.json*")) < 100000:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert len(spans_of("t.json")) > 500


def test_a_full_disk_is_an_error(sf95c):
    assert "cannot write /dev/full" in sf95c.said("steps.f95", "--simulate", "--dram-trace", "/dev/full",
                                                  status=1)
