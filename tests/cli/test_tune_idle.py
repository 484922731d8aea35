"""tune --goal idle, as a script sees it."""

import csv
import io
import shlex

from support import CliTest, parse_json

IDLE = ("--goal", "idle", "--seed", 1)
LINK = "link-l1:10ec:8125"


class TuneIdle(CliTest):
    def test_an_allowed_change_is_proven_and_its_commands_work(self):
        done = self.cli("tune", *IDLE, "--demo", "desktop", "--allow", LINK, "--format", "json")
        found = parse_json(done.stdout)
        self.assertEqual(found["winner"], {"settings": {LINK: "on"}})
        self.assertEqual((found["ending"], found["simulated"], found["provisional"]), ("confirmed", True, False))
        confirmation = found["confirmation"]
        self.assertEqual((confirmation["deepest_before"], confirmation["deepest_after"]), ("PC2", "PC8"))
        self.assertLess(confirmation["watts"]["difference"] + confirmation["watts"]["margin"], 0)
        self.assertIsNone(confirmation["battery_watts"])
        risk = next(each["risk"] for each in found["candidates"] if each["knob"] == LINK)
        self.assertIn(risk, done.stderr)
        keep, trial = found["commands"]
        self.assertIn("l1_aspm", self.execute(shlex.split(keep)).stdout)
        self.execute([*shlex.split(trial)[:-1], "0"])

    def test_what_is_not_allowed_is_named_in_every_format(self):
        for name in ("text", "markdown"):
            text = self.cli("tune", *IDLE, "--demo", "desktop", "--format", name).stdout
            self.assertIn(f"--allow {LINK}", text)
            self.assertIn("simulated", text)
        rows = csv.DictReader(io.StringIO(self.cli("tune", *IDLE, "--demo", "desktop", "--format", "csv").stdout))
        link = next(row for row in rows if row["knob"] == LINK)
        self.assertEqual((link["class"], link["verdict"], link["set_watts"]), ("ask", "not-tried", ""))

    def test_a_saved_search_is_listed_named_and_shown_again(self):
        found = self.json_of("tune", *IDLE, "--demo", "x3d", "-o", "t.tscope")
        self.assertEqual(list(found["winner"]["settings"]), ["usb-autosuspend:0bda:0129"])
        self.assertIsNone(found["confirmation"]["deepest_after"])
        self.assertEqual(self.json_of("tune", "t.tscope"), found)
        self.assertEqual(self.json_of("compare", "t.tscope"), found)
        self.assertEqual([each["name"] for each in self.json_of("results")["results"]], ["tune idle"])
        self.cli("results", "t.tscope", "--label", "card reader")
        self.assertIn("(card reader)", self.cli("tune", "t.tscope").stdout)
        self.assertIn("only by itself", self.cli("compare", "t.tscope", "t.tscope", status=1).stderr)
        self.cli("tune", "t.tscope", "--duration", 3, status=2)
        self.cli("tune", *IDLE, "--demo", "x3d", "-o", "t.tscope", status=1)

        lines = self.read("t.tscope").splitlines(keepends=True)
        for kept in (lines[:-4], lines[:-4] + lines[-3:]):
            cut = parse_json(self.cli("tune", self.write("cut.tscope", "".join(kept)), "--format", "json", status=1).stdout)
            self.assertEqual((cut["ending"], cut["winner"]), ("unfinished", None))
        self.write("bad.tscope", "".join(lines).replace('"kept":["', '"kept":["x'))
        self.assertIn("is not among the changes", self.cli("tune", "bad.tscope", status=1).stderr)

    def test_nothing_is_saved_where_there_is_nothing_to_try(self):
        self.assertEqual(self.json_of("tune", *IDLE, "--demo", "hybrid")["ending"], "nothing-to-try")
        self.assertEqual(self.json_of("results")["results"], [])

    def test_a_machine_without_counters_says_so_and_lists_its_suspects(self):
        found = parse_json(self.cli("tune", *IDLE, "--demo", "i5-650", "--format", "json", status=1).stdout)
        self.assertEqual((found["ending"], found["windows"]), ("unmeasurable", []))
        self.assertEqual((found["candidates"][0]["knob"], found["candidates"][0]["verdict"]), ("idle-limit", "not-tried"))

    def test_options_that_make_no_sense_are_refused(self):
        for *options, message in (
            ["--within", 5, "leave out --within"],
            ["--vary", "turbo=on,off", "leave out --vary"],
            ["--", "true", "leave out the command"],
            ["--allow", "nothing", LINK],
            ["--duration", 0, "a window must last"],
            ["--settle", "nan", "the wait before a window"],
            ["--budget", 10, "at least 240 seconds"],
        ):
            with self.subTest(options=options):
                self.assertIn(message, self.cli("tune", *IDLE, "--demo", "desktop", *options, status=2).stderr)
        self.assertIn("--goal idle", self.cli("tune", "--demo", "desktop", "--allow", LINK, status=2).stderr)
