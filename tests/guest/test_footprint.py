"""What watching asks of the kernel, by the kernel's own tracer: under emulation strace takes minutes."""

import os
import re
import subprocess
import sys
from pathlib import Path

from guest import CLI, GuestTest, run

TRACER = Path("/sys/kernel/tracing")


def setUpModule():
    subprocess.run(["mount", "-t", "tracefs", "tracer", TRACER], check=True)
    (TRACER / "options/event-fork").write_text("1")


class Footprint(GuestTest):
    def trace(self, event, *command):
        """A line for each such event in the command, its threads and its children."""
        (TRACER / "trace").write_text("")
        script = f'echo $$ >{TRACER}/set_event_pid && echo {event} >{TRACER}/set_event && exec "$@"'
        result = run("sh", "-c", script, "sh", *command)
        (TRACER / "set_event").write_text("")
        self.assertEqual(result.returncode, 0, result.stderr)
        text = (TRACER / "trace").read_text()
        kept, written = re.search(r"entries-written: (\d+)/(\d+)", text).groups()
        self.assertEqual(kept, written)
        return [line for line in text.splitlines() if not line.startswith("#")]

    def opens_for_writing(self, *command):
        opens = self.trace("syscalls:sys_enter_openat", *command)
        return sum(int(re.search(r"flags: (\w+)", line)[1], 16) & os.O_ACCMODE != os.O_RDONLY for line in opens)

    def calls_an_interval(self, *command):
        """The difference between a short and a longer run leaves out the start."""
        few, many = 2, 12
        counts = [len(self.trace("raw_syscalls:sys_enter", *command, "-i", "0.2", "-n", str(n))) for n in (few, many)]
        return (counts[1] - counts[0]) / (many - few)

    def test_watching_opens_nothing_for_writing(self):
        self.assertEqual(self.opens_for_writing("sh", "-c", ": >/dev/null"), 1)  # The tracer does see such a call.
        self.assertEqual(self.opens_for_writing(CLI, "watch", "-i", "0.1", "-n", "2"), 0)
        self.assertEqual(self.opens_for_writing(CLI, "record", "-o", "-", "-i", "0.1", "-n", "2"), 0)
        self.assert_put_back()

    def test_watch_makes_at_most_half_of_turbostats_system_calls(self):
        ours, theirs = self.calls_an_interval(CLI, "watch"), self.calls_an_interval("turbostat", "--quiet")
        print(f"system calls an interval: watch {ours:g}, turbostat {theirs:g} ... ", end="", file=sys.stderr)
        self.assertTrue(0 < ours <= theirs / 2)
