"""The explainer's three answers, the rated clock, and the answer for one program."""

import csv
import io
import os
import subprocess
import sys
import unittest

from support import CPUS, SOURCE, CliTest

RYZEN = str(SOURCE / "tests/data/made-up/ryzen-at-rated-clock.tscope")
HOT_LAPTOP = str(SOURCE / "tests/data/made-up/intel-at-100c.tscope")


class Explain(CliTest):
    def test_every_cause_has_one_of_three_answers(self):
        explanation = self.json_of("explain", HOT_LAPTOP)
        states = {check["cause"]: check["state"] for check in explanation["checks"]}
        self.assertEqual([states[cause] for cause in ("thermal", "frequency-cap", "power-limit")],
                         ["found", "ruled-out", "not-checked"])
        self.assertEqual(len(explanation["ruled_out"]), list(states.values()).count("ruled-out"))
        manual = (SOURCE / "docs/explainer.md").read_text(encoding="utf-8")
        self.assertEqual([cause for cause in states if f"| `{cause}` |" not in manual], [])
        text = self.cli("explain", HOT_LAPTOP).stdout
        self.assertRegex(text, r"(?s)heat likely.*\nRuled out:\n- .*\nNot checked:\n- ")

    def test_a_rated_clock_replaces_the_kernels_estimate(self):
        self.assertEqual(self.json_of("explain", RYZEN)["top"],
                         {"mhz": 5400, "source": "AMD's rating for this model", "estimate": False})
        rated = self.json_of("explain", RYZEN, "--rated-mhz", "5450")
        self.assertEqual((rated["top"]["mhz"], rated["top"]["estimate"], rated["findings"][0]["cause"]),
                         (5450, False, "at-top"))

    def test_an_impossible_rated_clock_is_refused(self):
        for mhz, words in (("5.4", "for 5.4 GHz, give 5400"), ("nan", "from 100"), ("3000", "below this CPU's base")):
            self.assertIn(words, self.cli("explain", RYZEN, "--rated-mhz", mhz, status=2).stderr)


def causes_in(explanation):
    return [finding["cause"] for finding in explanation["findings"]]


class ExplainOneProgram(CliTest):
    def busiest_pid(self, demo):
        return self.json_of("programs", "--demo", demo, "--duration", "0.5")["programs"][0]["pid"]

    def start_python(self, code):
        process = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_each_demo_has_its_finding(self):
        for demo, name, cause, group in (("desktop", "blender", "e-core", "p-cores"), ("x3d", "game", "no-v-cache", "v-cache")):
            pid = self.busiest_pid(demo)
            answer = self.json_of("explain", "--demo", demo, "--pid", pid)
            program = answer["program"]
            self.assertEqual((causes_in(answer)[0], program["pid"], program["name"], program["try_on"]), (cause, pid, name, group))
            self.assertEqual(answer["findings"][0]["command"], f"turboscope-cli pin --pid {pid} --cpus {group}")
        manual = (SOURCE / "docs/explainer.md").read_text(encoding="utf-8")
        self.assertEqual([check["cause"] for check in answer["checks"] if f"| `{check['cause']}` |" not in manual], [])

    def test_the_machines_answer_names_what_ran_and_points_to_it(self):
        text = self.cli("explain", "--demo", "desktop", "--duration", "4").stdout
        self.assertRegex(text, rf"(?s)blender r[au]n.*Running.*blender.*turboscope-cli explain --pid {self.busiest_pid('desktop')}\n")

    def test_a_recording_answers_in_every_format_and_can_hide_names(self):
        pid = self.busiest_pid("desktop")
        self.cli("record", "--demo", "desktop", "--interval", "0.1", "--count", "30", "-o", "day.tscope")
        self.assertEqual(self.json_of("explain", "day.tscope")["episodes"][0]["programs"], ["blender"])
        answer = self.json_of("explain", "day.tscope", "--pid", pid)
        self.assertRegex(answer["standing"], r"^blender ran \d+% on E cores")
        self.assertIsNone(answer["findings"][0]["command"], "the id may be another's by now")
        table = self.cli("explain", "day.tscope", "--pid", pid, "--format", "csv").stdout
        self.assertEqual(next(csv.DictReader(io.StringIO(table)))["cause"], "e-core")
        for form in ("text", "json", "markdown"):
            for choice in ((), ("--pid", pid)):
                text = self.cli("explain", "day.tscope", "--hide-tasks", "--format", form, *choice).stdout
                self.assertNotIn("blender", text)
                self.assertIn(f"process {pid}", text)
        self.assertIn("never among the busiest", self.cli("explain", "day.tscope", "--pid", 99999, status=1).stderr)

    def test_an_older_recording_has_no_programs(self):
        self.assertIn("holds no programs", self.cli("explain", RYZEN, "--pid", 1, status=1).stderr)
        self.assertIsNone(self.json_of("explain", RYZEN)["episodes"][0]["programs"])

    @unittest.skipUnless(sys.platform == "linux", "only Linux counts waiting")
    def test_two_spinners_on_one_cpu_compete(self):
        spinners = [self.start_python("print(flush=True)\nwhile True: pass") for _ in range(2)]
        for spinner in spinners:
            os.sched_setaffinity(spinner.pid, {CPUS[-1]})
            spinner.stdout.readline()
        answer = self.json_of("explain", "--pid", spinners[0].pid, "--duration", "2")
        self.assertEqual(causes_in(answer)[0], "competition")
        self.assertGreater(answer["program"]["wait_pct"], 40)

    def test_a_program_that_sleeps_ends_or_never_was(self):
        sleeper = self.start_python("import signal\nprint(flush=True)\nsignal.pause()")
        sleeper.stdout.readline()
        self.assertRegex(self.json_of("explain", "--pid", sleeper.pid, "--duration", "0.5")["standing"], r" (sleeps|slept)\. ")
        brief = self.start_python("import time\ntime.sleep(2)")
        watch = self.start("explain", "--pid", brief.pid, "--duration", "100")
        self.assertRegex(watch.communicate()[1], rf"process {brief.pid} (has )?ended")
        brief.wait()
        self.assertIn(f"no process {brief.pid}", self.cli("explain", "--pid", brief.pid, status=1).stderr)
