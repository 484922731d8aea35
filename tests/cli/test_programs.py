"""programs, and programs in watch and in recordings, on real processes and on the demos."""

import csv
import io
import os
import subprocess
import sys
import time

from support import CPUS, PATIENCE_S, QUICK_SAMPLES, CliTest, json_lines

SPINNER = """
import os, sys
os.sched_setaffinity(0, [int(sys.argv[1])])
with open("/proc/self/comm", "wb") as comm:
    comm.write(os.fsencode(sys.argv[2]))
print(flush=True)
while True:
    pass
"""
# Markup, a formula, an escape code, a line end, and half a character, in the 15 bytes that a name has.
HOSTILE = b"=<b>)\x1b[2J\n\",\xe2\x82"


class Programs(CliTest):
    def spin(self, name="spinner"):
        process = subprocess.Popen([sys.executable, "-c", SPINNER, str(CPUS[-1]), name, "secret-argument"], stdout=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        process.stdout.readline()
        return process

    def test_a_pinned_process_is_found_on_its_cpu(self):
        pid = self.spin().pid
        listed = self.json_of("programs", "--duration", 1)
        self.assert_keys(listed, "duration programs other_pct hidden simulated")
        shares = [program["cpu_pct"] for program in listed["programs"]]
        self.assertEqual(shares, sorted(shares, reverse=True))
        (own,) = [program for program in listed["programs"] if program["pid"] == pid]
        self.assertEqual((own["name"], own["cpus"]), ("spinner", [{"cpu": CPUS[-1], "pct": 100}]))
        self.assertGreater(own["busy_mhz"], 100)
        self.assertGreater(own["cpu_pct"] + own["wait_pct"], 60)
        (alone,) = self.json_of("programs", "--pid", pid, "--duration", 0.5)["programs"]
        self.assertEqual(alone["pid"], pid)

    def test_a_process_that_is_not_there_gets_the_reason(self):
        process = self.spin()
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        self.assertIn("has ended", self.cli("programs", "--pid", process.pid, status=1).stderr)
        process.wait()
        self.assertIn(f"process {process.pid}", self.cli("programs", "--pid", process.pid, status=1).stderr)
        self.cli("programs", "--pid", 0, status=2)

    def test_watching_stops_when_the_program_ends(self):
        process = self.spin()
        watcher = self.start("programs", "--pid", process.pid, "--duration", 1000)
        time.sleep(2)
        process.kill()
        self.assertIn(f"process {process.pid}", watcher.communicate(timeout=PATIENCE_S)[1])

    def test_a_recording_keeps_names_and_no_arguments(self):
        pid = self.spin().pid
        self.cli("record", "--interval", 0.5, "--count", 2, "-o", "a.tscope")
        self.assertNotIn("secret-argument", self.read("a.tscope"))
        (own,) = self.json_of("programs", "a.tscope", "--pid", pid)["programs"]
        self.assertEqual((own["name"], own["cpus"]), ("spinner", [{"cpu": CPUS[-1], "pct": 100}]))
        for sample in json_lines(self.cli("export", "a.tscope", "--programs", "--format", "json").stdout):
            self.assertIn(pid, [program["pid"] for program in sample["programs"]])
        self.assertNotIn("spinner", self.cli("export", "a.tscope", "--format", "json").stdout)

    def test_any_name_stays_text(self):
        pid = self.spin(HOSTILE).pid
        self.cli("record", "--interval", 0.5, "--count", 1, "-o", "a.tscope")
        for source in (["--duration", 0.5], ["a.tscope"]):
            self.assertNotIn("\x1b", self.cli("programs", "--pid", pid, *source).stdout)
            self.assertTrue(self.json_of("programs", "--pid", pid, *source)["programs"][0]["name"].startswith("=<b>)"))
            (row,) = csv.DictReader(io.StringIO(self.cli("programs", "--pid", pid, "--format", "csv", *source).stdout))
            self.assertTrue(row["name"].startswith("'=<b>)"))
            self.assertEqual(row["cpu"], str(CPUS[-1]))

    def test_hide_tasks_covers_every_output(self):
        demo = ("--demo", "desktop")
        self.cli("record", *demo, "--wakers", "--interval", 0.5, "--count", 3, "-o", "a.tscope")
        self.write("a.tscope", self.read("a.tscope") + '{"type":"event","time":4e9,"kind":"pin","text":"blender pinned to P cores"}\n')
        commands = [("programs", "a.tscope", "--format", each) for each in ("text", "json", "csv")]
        commands += [("export", "a.tscope", "--programs", "--format", each) for each in ("text", "json")]
        commands += [("explain", "a.tscope", "--format", each) for each in ("text", "json", "markdown")]
        commands += [("export", "a.tscope", "--format", "perfetto"), ("programs", *demo, "--duration", 0.2)]
        commands += [("watch", *demo, "--programs", *QUICK_SAMPLES), ("record", *demo, *QUICK_SAMPLES, "-o", "-")]
        for command in commands:
            with self.subTest(command):
                self.assertIn("blender", self.cli(*command).stdout)
                hidden = self.cli(*command, "--hide-tasks")
                self.assertNotIn("blender", hidden.stdout + hidden.stderr)

    def test_a_recording_without_programs_says_so(self):
        self.cli("record", "--no-programs", *QUICK_SAMPLES, "-o", "a.tscope")
        self.assertNotIn('"programs"', self.read("a.tscope"))
        self.assertIn("holds no programs", self.cli("programs", "a.tscope", status=1).stderr)

    def test_groups_name_the_cpus_of_watch_and_export(self):
        self.cli("record", "--demo", "desktop", *QUICK_SAMPLES, "-o", "a.tscope")
        for command in (("export", "a.tscope"), ("watch", "--demo", "desktop", *QUICK_SAMPLES)):
            sample = json_lines(self.cli(*command, "--cpus", "e-cores,0", "--format", "json").stdout)[0]
            self.assertEqual([cpu["cpu"] for cpu in sample["cpus"]], [0, *range(16, 24)])
            self.assertIn("p-cores", self.cli(*command, "--cpus", "v-cache", status=2).stderr)
