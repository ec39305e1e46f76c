"""A row that is resumed keeps its wall time, which one that runs again cannot repeat."""

import csv
import json
import signal
import subprocess
import time
import zlib
from pathlib import Path

import pytest

SWEEP = ["steps.f95", "--sweep", "strip-size=256:2048:x2"]


def rows_of(name):
    with open(name, newline="") as file:
        return list(csv.DictReader(file))


def lines_of(name):
    return Path(name).read_text().splitlines(keepends=True)


def figures(rows):
    return [{**each, "simulation.wall_seconds": ""} for each in rows]


@pytest.mark.parametrize("damage", [
    lambda lines: "".join(lines[:3]),
    lambda lines: "".join(lines[:3]) + lines[3][:40],
    lambda lines: "".join(lines[:3]) + lines[3][:-5],
    lambda lines: "".join([lines[0], lines[2], lines[1]]).rstrip(),
    lambda lines: "\ufeff" + "".join(lines[:3]).replace("\n", "\r\n") + "\r\n",
], ids=["short", "torn", "torn in the last cell", "sorted", "from a spreadsheet"])
def test_runs_only_what_a_csv_lacks(sf95c, damage):
    sf95c(*SWEEP, "--csv", "a.csv")
    before = rows_of("a.csv")
    Path("a.csv").write_bytes(damage(lines_of("a.csv")).encode())
    sf95c(*SWEEP, "--csv", "a.csv", "--resume")
    after = rows_of("a.csv")
    assert after[:2] == before[:2] and after[2:] != before[2:]
    assert figures(after) == figures(before)


def test_runs_only_what_a_torn_json_lacks(sf95c):
    sf95c(*SWEEP, "--json", "a.json")
    text = Path("a.json").read_text()
    Path("a.json").write_text(text[:len(text) * 5 // 8])
    sf95c(*SWEEP, "--json", "a.json", "--resume")
    before, after = json.loads(text), json.loads(Path("a.json").read_text())
    assert after[:2] == before[:2]
    assert [each["cycles"] for each in after] == [each["cycles"] for each in before]


def test_a_study_can_grow_and_shrink_without_loss(sf95c):
    sf95c(*SWEEP, "--csv", "a.csv")
    before = rows_of("a.csv")
    sf95c("steps.f95", "--sweep", "strip-size=128,256", "--csv", "a.csv", "--resume")
    assert rows_of("a.csv")[1:] == before


def test_joined_shards_give_the_whole_study(sf95c):
    for shard in (1, 2):
        sf95c(*SWEEP, "--shard", f"{shard}/2", "--csv", f"{shard}.csv")
    Path("all.csv").write_text("".join(lines_of("1.csv") + lines_of("2.csv")))
    assert "4 points." in sf95c.said(*SWEEP, "--csv", "all.csv", "--resume")
    assert rows_of("all.csv")[::2] == rows_of("1.csv") and rows_of("all.csv")[1::2] == rows_of("2.csv")


@pytest.mark.parametrize("words, message", [
    (["--machine", "ft64"], "another machine"),
    (["--set", "memory.channels=2"], "another machine"),
    (["--param", "n=500"], "other options"),
    (["--direct"], "other options"),
    (["--sweep", "clusters.count=8"], "other keys"),
])
def test_refuses_the_file_of_another_study(sf95c, words, message):
    sf95c(*SWEEP, "--csv", "a.csv")
    before = lines_of("a.csv")
    assert message in sf95c.said(*SWEEP, "--csv", "a.csv", "--resume", *words, status=1)
    assert lines_of("a.csv") == before


def test_refuses_a_changed_source_or_input(sf95c):
    words = ["files.f95", "--sweep", "clusters.count=4,8", "--csv", "a.csv", "--resume"]
    sf95c(*words, stdin="2\n")
    assert "other standard input" in sf95c.said(*words, stdin="3\n", status=1)
    Path("files.f95").write_text(Path("files.f95").read_text().replace("+ offset", "- offset"))
    assert "another program" in sf95c.said(*words, stdin="2\n", status=1)


def test_refuses_a_file_that_is_no_sweep(sf95c):
    Path("a.csv").write_text("my,notes\n")
    assert "no column 'status'" in sf95c.said(*SWEEP, "--csv", "a.csv", "--resume", status=1)
    assert lines_of("a.csv") == ["my,notes\n"]


def test_forgetting_to_resume_loses_nothing(sf95c):
    sf95c(*SWEEP, "--shard", "1/2", "--csv", "a.csv")
    before = rows_of("a.csv")
    assert "a.csv.old" in sf95c.said(*SWEEP, "--csv", "a.csv")
    assert rows_of("a.csv.old") == before


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_goes_on_from_the_files_of_the_first_release(sf95c, root, kind):
    stored = root / "tests" / "studies" / "stored"
    Path("sum.f95").write_bytes((stored / "sum.f95").read_bytes())
    Path(f"a.{kind}").write_bytes((stored / f"sweep-1.{kind}").read_bytes())
    read = rows_of if kind == "csv" else lambda name: json.loads(Path(name).read_text())
    before = read(f"a.{kind}")
    summary = sf95c.said("sum.f95", "--sweep", "strip-size=64:256:x2", f"--{kind}", f"a.{kind}", "--resume")
    *old, new = read(f"a.{kind}")
    empty = dict.fromkeys(new, "") if kind == "csv" else {}
    assert old == [{**empty, **each} for each in before] and set(new) > set(before[0])
    assert "from 2 versions of sf95c" in summary and f"2 from sf95c {before[0]['version']}" in summary


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize("statements, name", [
    ("open (8, file='my data.txt')\nread (8, *) n", "my data.txt"),
    ("open (8, file='in', access='stream', action='read')\nread (8, iostat=i) n", "in"),
    ("read (8, *) n", "fort.8"),
    ("open (8, file='in')\nread (8, *) n\nrewind 8\nwrite (8, *) n + 1", "in"),
    ("inquire (file='in', size=n)", "in"),
], ids=["formatted", "stream", "unopened", "rewritten", "inquired"])
def test_refuses_changed_data(sf95c, kind, statements, name):
    Path("data.f95").write_text(f"{statements}\nend\n")
    Path(name).write_text("20000\n")
    words = ["data.f95", f"--{kind}", "study", "--resume", "--sweep"]
    sf95c(*words, "memory.channels=1")
    before = lines_of("study")
    Path(name).write_text("2000\n")
    assert f"the data file {name} has changed" in sf95c.said(*words, "memory.channels=1,2", status=1)
    assert lines_of("study") == before
    Path(name).write_text("20000\n")
    assert "2 points." in sf95c.said(*words, "memory.channels=1,2")


def test_refuses_a_data_file_that_has_appeared(sf95c):
    Path("data.f95").write_text("open (8, file='restart', status='old', iostat=i)\nprint *, i\nend\n")
    words = ["data.f95", "--csv", "a.csv", "--resume", "--sweep", "memory.channels=1"]
    sf95c(*words)
    Path("restart").write_text("1\n")
    assert "restart has changed" in sf95c.said(*words, status=1)


def test_a_file_that_is_only_written_may_change(sf95c):
    words = ["files.f95", "--csv", "a.csv", "--resume", "--sweep", "memory.channels=1"]
    sf95c(*words, stdin="2\n")
    before = rows_of("a.csv")
    Path("last.txt").write_text("of a single run\n")
    sf95c(*words, stdin="2\n")
    assert rows_of("a.csv") == before
    assert before[0]["data_files"] == f"offset.txt:{zlib.crc32(Path('offset.txt').read_bytes()):08x}"


def test_refuses_a_changed_machine_that_only_the_swept_key_makes_possible(sf95c):
    machine = "base = 'imagine'\nclock_mhz = {}\nmemory.channels = 1\nmemory.size = '1024GiB'\n"
    Path("m.toml").write_text(machine.format(100))
    words = ["steps.f95", "--csv", "a.csv", "--resume", "--sweep", "machine=m.toml", "--sweep",
             "memory.size=64MiB"]
    sf95c(*words)
    assert rows_of("a.csv")[0]["status"] == "ok"
    Path("m.toml").write_text(machine.format(200))
    assert "another machine" in sf95c.said(*words, status=1)


@pytest.mark.parametrize("name, cell", [("status", "OK"), ("cycles", "12,345"), ("cycles", "")])
def test_refuses_a_row_that_the_summary_could_not_use(sf95c, name, cell):
    sf95c(*SWEEP, "--csv", "a.csv")
    first, *others = rows_of("a.csv")
    with open("a.csv", "w", newline="") as file:
        csv.writer(file).writerows([first, {**first, name: cell}.values(), *map(dict.values, others)])
    assert f"has '{cell}' for {name}" in sf95c.said(*SWEEP, "--csv", "a.csv", "--resume", status=1)


def test_refuses_two_rows_for_one_point_that_differ(sf95c):
    sf95c(*SWEEP, "--csv", "a.csv")
    Path("a.csv").write_text(Path("a.csv").read_text().replace("\n512,", "\n256,"))
    refusal = sf95c.said(*SWEEP, "--csv", "a.csv", "--resume", status=1)
    assert "two rows for the point strip-size=256" in refusal


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_no_finished_point(sf95c, ending):
    words = ["steps.f95", "--csv", "a.csv", "--json", "a.json", "-j", "2", "--sweep"]
    with subprocess.Popen([sf95c.path, *words, "param.count=1,1000000000,2,3"], stdin=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            while not Path("a.json").exists() or Path("a.json").read_text().count('"origin"') < 3:
                assert process.poll() is None
                time.sleep(0.05)
            assert "another sweep is writing" in sf95c.said(*words, "param.count=1", "--resume", status=1)
        finally:
            process.send_signal(ending)
    assert process.returncode == -ending
    before = rows_of("a.csv")
    assert [each["param.count"] for each in before] == ["1", "2", "3"]
    assert len(json.loads(Path("a.json").read_text())) == 3
    sf95c(*words, "param.count=1:4:1", "--resume")
    assert rows_of("a.csv")[:3] == before and len(rows_of("a.csv")) == 4
