"""Exit statuses, and errors of one line that name their cause."""

import os

from support import CLI, CPUS, PATIENCE_S, QUICK_RUNS, CliTest


class Errors(CliTest):
    def assert_refused(self, status, cases):
        for line, cause in cases.items():
            with self.subTest(line):
                done = self.cli(*line.split(), status=status)
                self.assertEqual(done.stdout, "")
                self.assertRegex(done.stderr, r"\Aturboscope-cli: [^\n]+\n\Z")
                self.assertIn(cause, done.stderr)

    def test_wrong_usage_is_2(self):
        self.assert_refused(
            2,
            {
                "": "name a subcommand",
                "wacth": "'wacth' is not one of the subcommands",
                "watch --bogus": "--bogus",
                "watch --interval 0.01": "from 0.05 to 60",
                "watch --interval 0,5": "'0,5' is not a number",
                "watch --interval nan": "interval",
                "watch --count 0": "count",
                "watch --source tea": "'tea'",
                "watch --format xml": "xml",
                "info --demo z80": "'z80' is not a demo",
                "info -- true": "takes no command",
                "record": "--output",
                "load": "a workload",
                "load sums": "'sums' is not a workload",
                "load integer --cpus 3-1": "not a CPU list",
                f"load integer --cpus {CPUS[0]},8191": "CPU 8191 does not exist",
                "load integer --duration 0": "duration",
                "load bursty --duty 101": "duty",
                "with --demo hybrid turbo=off": "needs a command",
                "with --demo hybrid turbo=maybe -- true": "'maybe'",
                "experiment": "name a preset",
                "experiment idle-dpeth": "idle-depth",
                "experiment scaling --runs 1": "runs",
                "experiment scaling --runs 2 --format ministat": "3 runs",
                "experiment --vary turbo": "NAME=A,B",
                "experiment --vary trubo=on,off": "not a knob",
                "experiment --metric ( -- true": "regular expression",
                "experiment --workload aes -- true": "not both",
                "experiment turbo-ladder -- true": "takes no command",
                "compare a --confidence 100": "confidence",
            },
        )

    def test_a_failure_is_1(self):
        self.write("notes.txt", "Dear diary\n")
        self.write("plan.toml", "name = 'x'\nrnus = 3\n")
        self.write("numbers", "1\n2\nNaN\n4\n")
        self.assert_refused(
            1,
            {
                "export absent": "absent",
                "export notes.txt": "notes.txt:1:",
                "explain .": ".",
                "info --machine notes.txt": "notes.txt:1:",
                "record -o absent/file": "absent/file",
                "record -o notes.txt": "notes.txt",
                "capture -o notes.txt": "notes.txt",
                "experiment plan.toml": "plan.toml:2:",
                "compare numbers": "numbers:3:",
                "experiment --demo i5-650 --vary power-limit=10,20": "power-limit",
            },
        )
        self.assertEqual(self.read("notes.txt"), "Dear diary\n")

    def test_a_wrapped_commands_status_is_passed_on(self):
        for wrapper in (("watch",), ("record", "-o", "-"), ("load",), ("with", "--demo", "hybrid", "turbo=off")):
            with self.subTest(wrapper):
                self.cli(*wrapper, "--", "sh", "-c", "exit 42", status=42)
                self.cli(*wrapper, "--", "sh", "-c", "kill -9 $$", status=137)
                self.assertIn("./absent", self.cli(*wrapper, "--", "./absent", status=127).stderr)

    def test_a_failing_experiment_shows_the_output_and_leaves_no_empty_result(self):
        self.write("fail", "echo out of cheese; exit 3")
        done = self.cli("experiment", *QUICK_RUNS, "-o", "result.tscope", "--", "sh", "fail", status=1)
        self.assertRegex(done.stderr, "status 3.*\n.*out of cheese")
        self.assertFalse((self.folder / "result.tscope").exists())

    def test_a_reader_that_leaves_ends_watch_quietly(self):
        watch = self.start("watch", "--interval", "0.05")
        watch.stdout.readline()
        watch.stdout.close()
        self.assertEqual(watch.wait(PATIENCE_S), 0)

    def test_a_full_disk_is_reported(self):
        if not os.path.exists("/dev/full"):
            self.skipTest("there is no /dev/full")
        self.assertIn("No space", self.execute(["sh", "-c", '"$0" info >/dev/full', CLI], status=1).stderr)
