"""Planted wakers are found on their CPUs at their own rates, and the trace leaves nothing behind."""

import json
import os
import signal
import sys
import unittest
from pathlib import Path

from guest import CLI, CPUS, HELPER, IDLE_STATES, GuestTest, as_user, idle_node, living_helpers, read, wait_until, write
from planted import Planter, eventually, tracepoints_patched_in

SERIAL_IRQ = 4


def perf_events_of(pid):
    return sum("perf_event" in os.path.realpath(link) for link in Path(f"/proc/{pid}/fd").iterdir())


def setUpModule():
    unittest.enterModuleContext(tracepoints_patched_in())


class Wakers(GuestTest):
    def setUp(self):
        super().setUp()
        # This program and all that it starts stay off the CPUs that are measured.
        os.sched_setaffinity(0, {0})
        self.addCleanup(os.sched_setaffinity, 0, CPUS)

    def first_cause(self, planter, cpu):
        """The CPU's busiest cause in a recording, and its rate against the planter's over the same seconds."""
        recorder = self.start(CLI, "record", "--wakers", "--passive", "--interval", "2", "-o", "-")
        seen = []
        while len(seen) < 2:
            line = self.line_from(recorder)
            if '"wakers":' in line:
                seen.append((line, planter.reading()))
        recorder.kill()
        (_, (start, before)), (line, (end, after)) = seen
        wakers = json.loads(line)["wakers"]
        self.assertEqual(wakers["method"], "trace")
        cause = wakers["cpus"][cpu]["causes"][0]
        planted = (after - before) / (end - start)
        print(f"{cause['name']} {cause['per_s']:.0f}/s of {planted:.0f} planted ... ", end="", file=sys.stderr)
        return cause, cause["per_s"] / planted

    def assert_first(self, planter, cpu, **expected):
        def check():
            cause, ratio = self.first_cause(planter, cpu)
            self.assertEqual({key: cause[key] for key in expected}, expected)
            self.assertAlmostEqual(ratio, 1, delta=0.15)

        eventually(check)

    def test_a_timer_loop_with_and_without_privilege(self):
        planter = Planter(self, "timer", "a) b\x1b[2J", 2, 2000)
        self.assert_first(planter, 2, kind="timer", name="a) b?[2J", pid=planter.pid, sender=None)
        estimate = self.cli_json("wakers", "--duration", "1", "--cpus", "2", **as_user("nobody"))
        self.assertEqual(estimate["method"], "counts")
        tasks = [(cause["name"], cause["pid"]) for cause in estimate["cpus"][0]["causes"] if cause["kind"] == "task"]
        self.assertEqual(tasks[0], ("a) b?[2J", planter.pid), estimate)

    def test_a_ping_pong_names_its_sender(self):
        planter = Planter(self, "pipe", "ping", 1, 4000, "pong", 3)
        self.assert_first(planter, 3, kind="task", name="pong", sender="ping", sender_pid=planter.pid)

    def test_a_device_interrupt(self):
        planter = Planter(self, "serial", "writer", 1, 5000)
        affinity = Path(f"/proc/irq/{SERIAL_IRQ}/smp_affinity_list")
        self.addCleanup(affinity.write_text, read(affinity))
        affinity.write_text("2")
        self.assert_first(planter, 2, kind="interrupt", name="ttyS0", irq=SERIAL_IRQ)

    def test_nothing_is_left_after_kill_of_either_program(self):
        mounts = read(Path("/proc/self/mounts"))
        for victim in ("front end", "helper"):
            front_end = self.start(CLI, "wakers", "--duration", "100")
            wait_until(lambda: any(perf_events_of(pid) >= 10 * len(CPUS) for pid in living_helpers()), "it traces")
            self.assertEqual(perf_events_of(front_end.pid), 0)
            os.kill(front_end.pid if victim == "front end" else living_helpers()[0], signal.SIGKILL)
            wait_until(lambda: not living_helpers(), "the helper has ended, and its events with it")
            front_end.kill()
        self.assertEqual(read(Path("/proc/self/mounts")), mounts)
        self.assert_put_back()

    def test_the_tracer_is_not_root_reports_lost_events_gives_no_address_and_stops_when_asked(self):
        helper = self.start(HELPER)
        self.addCleanup(helper.stdin.close)
        self.line_from(helper)

        def ask(request):
            print(request, file=helper.stdin, flush=True)
            return self.line_from(helper).strip()

        self.assertRegex(ask("wakers syscalls/sys_enter_read"), "^usage ")
        self.assertEqual(living_helpers(), [helper.pid])
        ask("acquire")
        ask("wakers")
        _, tracer = living_helpers()
        self.assertIn("Uid:\t65534\t65534\t65534\t65534", read(Path(f"/proc/{tracer}/status")))
        self.assertEqual([fd for fd in Path(f"/proc/{tracer}/fd").iterdir() if "/run/turboscope" in os.readlink(fd)], [])
        self.assertEqual(perf_events_of(helper.pid), 0)
        planter = Planter(self, "timer", "flood", 2, 100)
        os.kill(tracer, signal.SIGSTOP)
        start = planter.reading()[1]
        wait_until(lambda: planter.reading()[1] > start + 10000, "the ring is full")
        os.kill(tracer, signal.SIGCONT)
        totals = ask("wakers").split("\t")
        self.assertRegex(next(record for record in totals if record.startswith("cpu 2 ")), "cpu 2 [1-9]")
        self.assertNotRegex(" ".join(record for record in totals if record.startswith("cause")), r"\d{16}|ffff")
        self.assertEqual(ask("wakers-off"), "ok")
        self.assertEqual(living_helpers(), [helper.pid])

    def test_polling_is_not_counted_as_waking(self):
        for state in IDLE_STATES[1:]:
            write(idle_node(3, state, "disable"), 1)
        polls = idle_node(3, "POLL", "usage")
        start = int(read(polls))
        wait_until(lambda: int(read(polls)) > start + 10, "CPU 3 polls")
        sample = self.cli_json("watch", "--passive", "--interval", "0.3", "--count", "1")
        self.assertEqual(sample["cpus"][3]["wake_ups_per_s"], 0)
        self.assertGreater(sample["cpus"][0]["wake_ups_per_s"], 0)
