"""However Turboscope ends, no process of the user's command is left."""

import os
import signal
import sys

from support import CPUS, PATIENCE_S, QUICK_RUNS, CliTest

# A command whose grandchild has left its session, lost its parent and ignores polite signals.
FAMILY = """
import os, signal, sys, time
if os.fork() == 0:
    os.setsid()
    if os.fork() != 0:
        os._exit(0)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
with open("pids", "a") as pids:
    print(os.getpid(), file=pids)
while not os.path.exists("leave") or os.getsid(0) != int(sys.argv[1]):
    time.sleep(0.05)
"""

WRAPPERS = (("load",), ("watch",), ("record", "--force", "-o", "samples.tscope"), ("experiment", *QUICK_RUNS))


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


class Processes(CliTest):
    def start_family(self, wrapper):
        self.write("pids", "")
        process = self.start(*wrapper, "--", sys.executable, self.write("family.py", FAMILY), os.getsid(0))
        self.wait_until(lambda: self.read("pids").count("\n") == 2)
        return process, [int(pid) for pid in self.read("pids").split()]

    def test_none_is_left_after_a_stop(self):
        for wrapper in WRAPPERS:
            with self.subTest(wrapper):
                process, pids = self.start_family(wrapper)
                process.terminate()
                self.assertEqual(process.wait(PATIENCE_S), 1 if "experiment" in wrapper else 128 + signal.SIGTERM)
                self.assertEqual([pid for pid in pids if is_alive(pid)], [])

    def test_none_is_left_after_kill_9(self):
        for wrapper in WRAPPERS:
            with self.subTest(wrapper):
                process, pids = self.start_family(wrapper)
                process.kill()
                self.wait_until(lambda: not any(map(is_alive, pids)))

    def test_none_is_left_when_the_command_ends(self):
        process, pids = self.start_family(("load",))
        self.write("leave", "")
        self.assertEqual(process.wait(PATIENCE_S), 0)
        self.assertEqual([pid for pid in pids if is_alive(pid)], [])

    def test_a_duration_ends_the_command(self):
        self.assertEqual(self.cli("load", "--duration", "0.1", "--", "sleep", 2 * PATIENCE_S).stdout, "")

    def test_a_command_is_pinned_and_flagged_if_it_leaves(self):
        show = "import os; print(*os.sched_getaffinity(0))"
        self.assertEqual(self.cli("load", "--cpus", CPUS[-1], "--", sys.executable, "-c", show).stdout, f"{CPUS[-1]}\n")
        if len(CPUS) > 1:
            leave = ("--cpus", CPUS[0], "--", sys.executable, "-c", f"import os; os.sched_setaffinity(0, [{CPUS[1]}])")
            self.assertIn("did not stay", self.cli("load", *leave).stderr)
            self.assertIn("escaped affinity", self.json_of("experiment", *QUICK_RUNS, *leave)["sets"][0]["runs"][0]["taints"])
