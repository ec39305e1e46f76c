import os
import pty
import re
import subprocess

import pytest

ENDLESS = 1000000000


def wait_on_a_terminal_for(pattern, command):
    """Gives up after many lines without it."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=theirs) as process:
        os.close(theirs)
        shown = ""
        try:
            while not re.search(pattern, shown) and len(shown) < 5000:
                shown += os.read(ours, 1000).decode()
        finally:
            process.kill()
            os.close(ours)
    return shown


@pytest.mark.parametrize("words, pattern", [
    (["--sweep", f"param.count=1,{ENDLESS}"], r"\[#{10}\.{10}\] 1 of 2 points, \d+:\d\d left"),
    (["--simulate", "--param", f"count={ENDLESS}"], r"[\d.]+ M cycles, [\d.]+ M a second"),
])
def test_a_terminal_shows_progress(sf95c, words, pattern):
    assert re.search(pattern, wait_on_a_terminal_for(pattern, [sf95c.path, "steps.f95", *words]))


def test_a_log_file_gets_none(sf95c):
    assert "\033" not in sf95c("steps.f95", "--sweep", "param.count=1,3000").stderr
