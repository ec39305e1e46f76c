"""Past a limit the program refuses, and a crash says whose fault it is."""

import os
import resource
import signal
import subprocess

import pytest

SF95C = os.environ["SF95C"]


def run_in_little_memory(folder, text, *flags):
    if b"san_" in subprocess.run(["nm", "-D", SF95C], capture_output=True).stdout:
        pytest.skip("a sanitizer reserves terabytes of addresses")
    (folder / "p.f95").write_text(text)
    return subprocess.run([SF95C, "p.f95", "-q", *flags], cwd=folder, capture_output=True, text=True,
                          input="2999",
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20)))


@pytest.mark.parametrize("text, cause", [
    ("x = y" + "%y" * 100_000 + "\nend\n", "nested too deeply"),
    ("x = " + "(" * 100_000 + "1" + ")" * 100_000 + "\nend\n", "nested too deeply"),
    ("x = 1\n" * 2_000_000, "larger than 8 MiB"),
    ("include 'p.f95'\n", "would include itself")], ids=["components", "parentheses", "size", "include"])
def test_a_source_past_a_limit_is_refused(tmp_path, text, cause):
    done = run_in_little_memory(tmp_path, text, "--simulate")
    assert done.returncode == 1 and cause in done.stderr


def test_a_sweep_of_too_many_points_is_refused(tmp_path):
    done = run_in_little_memory(tmp_path, "end\n", "--sweep=srf.size=1:9999:1", "--sweep=memory.t_rp=1:999:1")
    assert done.returncode == 2 and "over 1000000 points" in done.stderr


def test_running_out_of_memory_is_no_crash(tmp_path):
    done = run_in_little_memory(tmp_path, "end\n", "--sweep=srf.size=1:999:1", "--sweep=memory.t_rp=1:999:1",
                                "--dry-run")
    assert done.returncode == 1 and "no memory left" in done.stderr


def test_an_if_may_have_thousands_of_branches(tmp_path):
    branches = "".join(f"else if (i <= {k}) then\nj = {2 * k}\n" for k in range(20_000))
    text = f"read *, i\nif (i < 0) then\n{branches}else\nj = 1\nend if\nprint *, j\nend\n"
    done = run_in_little_memory(tmp_path, text, "--simulate")
    assert done.stdout.split() == ["5998"]


def test_a_crash_says_how_to_repeat_it(tmp_path):
    (tmp_path / "p.f95").write_text("write (0, *) 'started'\nread *, i\nend\n")
    with subprocess.Popen([SF95C, "p.f95", "--simulate", "-q"], cwd=tmp_path, text=True,
                          stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert "started" in process.stderr.readline()
        process.send_signal(signal.SIGSEGV)
        assert process.wait() == 4
        assert "sf95c p.f95 --simulate -q" in process.stderr.read()
