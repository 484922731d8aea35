"""turboscope-cli checkup, and what becomes of a saved one. On this machine, only parts that change no setting are run."""

import csv
import fcntl
import os
import signal
import subprocess
import termios

from support import CLI, CPUS, PATIENCE_S, CliTest, parse_json

PARTS = ["idle", "ramp", "one-core", "ladder", "all-cores", "vector", "latency", "efficiency", "sustained"]
# Its idle cores stay in C1, which costs the busy one a turbo step.
SHORT_DEMO = ("--demo", "i5-650", "--only", "one-core,all-cores")
# It would go on for an hour, so only a stop ends it.
ENDLESS = ("checkup", "--only", "all-cores,sustained", "--sustain", "3600", "--format", "json", "-o", "c.tscope")


def by_part(answer):
    return {part["part"]: part for part in answer["parts"]}


class Demos(CliTest):
    def test_every_part_has_a_verdict_and_the_saved_file_gives_the_same(self):
        done = self.cli("checkup", "--demo", "laptop", "--sustain", "40", "--format", "json")
        answer = parse_json(done.stdout)
        self.assertEqual([part["part"] for part in answer["parts"]], PARTS)
        for part in answer["parts"]:
            self.assertIn(part["state"], ("ok", "attention"), part["summary"])
            self.assert_keys(part, "summary figures grade figure detail advice")
        parts = by_part(answer)
        for name in ("one-core", "all-cores", "sustained"):
            self.assertGreater(parts[name]["figures"]["mhz"], 400)
        self.assertGreater(parts["latency"]["figures"]["median_ns"], 5)
        step = parts["sustained"]["figures"]["steps"][0]
        self.assertIn(step["cause"], ("power-limit", "thermal"))
        self.assertGreater(step["from_w"], step["to_w"])
        self.assertEqual(len(parts["sustained"]["figures"]["points"]), 160)
        self.assertTrue(answer["simulated"] and answer["finished"])
        self.assertNotIn("will get hot", done.stderr)
        self.assertEqual(self.json_of("compare", answer["file"]), answer)
        self.assertEqual([result["file"] for result in self.json_of("results")["results"]], [answer["file"]])

    def test_the_text_fits_a_forum_and_says_how_to_get_the_page(self):
        self.env["HOME"] = str(self.folder)
        text = self.cli("checkup", "--demo", "x3d", "--sustain", "5").stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        self.assertRegex(text.replace("\\\n", ""), r"\nturboscope +~/data/\S+-checkup.tscope +--report checkup.png\n$")
        self.assertIn("turboscope-cli checkup", text)

    def test_markdown_and_csv(self):
        self.assertIn("| Part | Figure | Verdict |", self.cli("checkup", *SHORT_DEMO, "--format", "markdown").stdout)
        rows = csv.DictReader(self.cli("checkup", *SHORT_DEMO, "--format", "csv", "--label", "=1+1").stdout.splitlines())
        clock = next(row for row in rows if (row["part"], row["key"]) == ("one-core", "mhz"))
        self.assertAlmostEqual(float(clock["value"]), 3330, delta=20)
        self.assertEqual((clock["checkup"], clock["unit"], clock["remark"]), ("'=1+1", "MHz", "simulated"))

    def test_two_compare_side_by_side(self):
        self.cli("checkup", *SHORT_DEMO, "-o", "a.tscope", "--label", "before")
        self.cli("checkup", *SHORT_DEMO, "-o", "b.tscope", "--note", "new paste")
        self.cli("results", "b.tscope", "--label", "after")
        same = self.json_of("compare", "a.tscope", "b.tscope")
        self.assertIn("about the same", same["headline"])
        self.assertIn('after: "new paste".', same["notes"])
        swapped = self.json_of("compare", "a.tscope", "b.tscope", "--baseline", "after")
        self.assertEqual([side["name"] for side in swapped["checkups"]], ["after", "before"])

        self.cli("checkup", "--demo", "hybrid", "--only", "one-core", "-o", "c.tscope")
        other = self.json_of("compare", "a.tscope", "c.tscope", "--label", "mine", "--label", "theirs")
        self.assertFalse(other["same_machine"])
        self.assertEqual({figure["part"] for figure in other["figures"]}, {"one-core"})
        self.assertEqual(other["figures"][0]["change"], "better")
        self.assertIn("theirs", other["headline"])

    def test_other_commands_say_what_to_use(self):
        self.cli("checkup", *SHORT_DEMO, "-o", "a.tscope")
        for subcommand, status in ("explain", 1), ("export", 1), ("experiment", 1), ("tune", 2):
            done = self.cli(subcommand, "a.tscope", status=status)
            self.assertRegex(done.stderr, "check-up.*turboscope-cli compare")
            self.assertEqual(done.stdout, "")
        numbers = self.write("numbers.txt", "1\n2\n3\n")
        for files in ("a.tscope", numbers), (numbers, "a.tscope"):
            self.assertIn("only with another check-up", self.cli("compare", *files, status=1).stderr)
        self.assertIn("two at a time", self.cli("compare", *["a.tscope"] * 3, status=2).stderr)
        self.assertIn("only one", self.cli("compare", "a.tscope", "--format", "ministat", status=2).stderr)

    def test_a_file_that_is_cut_short_opens_with_a_note(self):
        self.cli("checkup", *SHORT_DEMO, "-o", "a.tscope")
        self.write("cut.tscope", self.read("a.tscope")[:-200])
        done = self.cli("compare", "cut.tscope", "--format", "json")
        self.assertEqual([part["state"] for part in parse_json(done.stdout)["parts"]], ["attention", "not-run"])
        self.assertIn("cut.tscope:4: the last record is cut short", done.stderr)

    def test_a_damaged_idle_search_names_its_line(self):
        self.cli("tune", "--goal", "idle", "--demo", "desktop", "-o", "idle.tscope")
        self.write("bad.tscope", self.read("idle.tscope").replace('"window_s"', "window_s"))
        for subcommand in "compare", "tune":
            self.assertIn("bad.tscope:2: not valid JSON", self.cli(subcommand, "bad.tscope", status=1).stderr)

    def test_bad_requests_are_refused_before_anything_runs(self):
        self.write("old.tscope", "older")
        for options, status, words in [
            (("--only", "memory"), 2, "choose from idle"),
            (("--only", ""), 2, "at least one part"),
            (("--sustain", "0"), 2, "from 1 to 3600"),
            (("--sustain", "nan"), 2, "from 1 to 3600"),
            (("--rated-mhz", "5.4"), 2, "MHz"),
            (("-o", "page.PNG"), 2, "--report page.PNG"),
            (("-o", "-"), 2, "needs a file"),
            (("-o", "old.tscope"), 1, "--force"),
            (("-o", "no/such/folder.tscope"), 1, "no/such"),
        ]:
            with self.subTest(options=options):
                done = self.cli("checkup", "--demo", "i5-650", *options, status=status)
                self.assertIn(words, done.stderr)
                self.assertEqual((done.stdout, len(done.stderr.splitlines())), ("", 1))
        self.assertEqual(self.read("old.tscope"), "older")

    def test_a_full_disk_still_gives_the_verdict(self):
        done = self.cli("checkup", *SHORT_DEMO, "-o", "/dev/full", "--force", "--format", "json", status=1)
        self.assertEqual(parse_json(done.stdout)["parts"][0]["state"], "attention")
        self.assertIn("/dev/full", done.stderr)


class ThisMachine(CliTest):
    def test_with_one_cpu_what_needs_two_is_not_run(self):
        words = ["taskset", "-c", str(CPUS[0]), CLI, "checkup", "--only", "ladder,latency", "--format", "json"]
        done = self.execute(words)
        answer = parse_json(done.stdout)
        self.assertEqual([part["state"] for part in answer["parts"]], ["not-run", "not-run"])
        figures = by_part(answer)["latency"]["figures"]
        self.assertEqual((figures["median_ns"], figures["pairs"], answer["file"]), (None, [], None))
        self.assertIn("nothing is saved", done.stderr)

    def wait_for_first_part(self):
        self.wait_until(lambda: '"checkup-part"' in self.read("c.tscope"))

    def assert_stopped(self, process):
        output, told = process.communicate(timeout=PATIENCE_S)
        answer = parse_json(output)
        self.assertEqual((process.returncode, answer["finished"]), (1, False))
        self.assertGreater(by_part(answer)["all-cores"]["figures"]["mhz"], 100)
        self.assertEqual(self.json_of("compare", "c.tscope"), answer)
        self.assertRegex(told, r"(?s)will get hot.*all-cores, about 1 h left.*stopped; saved as c.tscope")

    def test_ctrl_c_keeps_the_finished_parts(self):
        process = self.start(*ENDLESS)
        self.wait_for_first_part()
        process.send_signal(signal.SIGINT)
        self.assert_stopped(process)

    def start_on_terminal(self):
        """Returns the process, the keyboard, and a function that gives the terminal's modes."""
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        self.first_modes = termios.tcgetattr(terminal)
        process = subprocess.Popen(
            [CLI, *ENDLESS],
            cwd=self.folder,
            env=self.env,
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.wait_until(lambda: termios.tcgetattr(terminal) != self.first_modes)
        return process, keyboard, lambda: termios.tcgetattr(terminal)

    def test_esc_stops_it_and_an_arrow_key_does_not(self):
        process, keyboard, modes = self.start_on_terminal()
        os.write(keyboard, b"\x1b[A")
        self.wait_for_first_part()
        os.write(keyboard, b"\x1b")
        self.assert_stopped(process)
        self.assertEqual(modes(), self.first_modes)

    def test_a_signal_that_ends_it_puts_the_terminal_back(self):
        process, _, modes = self.start_on_terminal()
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(process.wait(PATIENCE_S), -signal.SIGUSR1)
        self.assertEqual(modes(), self.first_modes)
