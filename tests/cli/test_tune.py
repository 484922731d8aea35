"""tune and keep, as a script sees them."""

import re

from support import SOURCE, CliTest, parse_json


class Tune(CliTest):
    def test_the_json_has_the_winner_and_its_confirmation_and_reads_back(self):
        found = self.json_of("tune", "--demo", "i5-650", "--cpus", 0, "--vary", "idle-limit=C1,C2", "--seed", 1, "-o", "t.tscope")
        self.assert_keys(found, "goal runs winner confirmation ranking")
        self.assertEqual(found["winner"]["settings"], {"idle-limit": "C2"})
        self.assertLess(found["confirmation"]["percent"] + found["confirmation"]["percent_margin"], 0)
        self.assertEqual(self.json_of("tune", "t.tscope", "--demo", "i5-650"), found)
        self.execute(["turboscope", "t.tscope", "--report", "t.txt"])
        self.assertIn("idle-limit=C2 takes", self.read("t.txt"))

    def test_searches_without_a_stored_choice_keep_their_answers_whatever_their_budget(self):
        """Beside each search is the answer that was printed when it was stored."""
        searches = sorted((SOURCE / "tests/data/searches").glob("*.tscope"))
        self.assertEqual(len(searches), 6)
        for search in searches:
            answer = parse_json(search.with_suffix(".json").read_text(encoding="utf-8"))
            # A note does not quote a command, which may hold a secret.
            answer["notes"] = [re.sub("'.*' failed", "a command failed", note) for note in answer["notes"]]
            for factor in (1, 1.05, 0.01, 10):
                with self.subTest(search=search.name, factor=factor):
                    budget = factor * answer["budget_s"]
                    text = re.sub(r'"budget_s":[\d.]+', f'"budget_s":{budget}', search.read_text(encoding="utf-8"))
                    self.assertEqual(self.json_of("tune", self.write("t.tscope", text)), {**answer, "budget_s": budget})

    def test_a_demos_result_resumes_on_its_own_demo(self):
        for command, *options in (["tune", "--within", 5, "--budget", 40], ["experiment", "scaling", "--runs", 2]):
            with self.subTest(command=command):
                self.cli(command, *options, "--demo", "hybrid", "--seed", 1, "-o", "whole.tscope", "--force")
                self.write("part.tscope", "".join(self.read("whole.tscope").splitlines(keepends=True)[:-4]))
                refusal = self.cli(command, "part.tscope", "--demo", "i5-650", status=1).stderr
                self.assertTrue(refusal.endswith("so give --demo hybrid\n"), refusal)
                self.assertFalse(self.json_of(command, "part.tscope")["provisional"])

    def test_a_capture_is_not_called_a_recording(self):
        capture = SOURCE / "tests/data/releases/93e250a/capture.txt"
        self.assertIn("is a capture", self.cli("tune", capture, status=1).stderr)

    def test_a_combination_under_which_the_command_fails_is_dropped(self):
        found = self.json_of("tune", "--vary", "status=0,1", "--settle", 0, "--", "sh", "-c", "exit {status}")
        self.assertIsNone(found["winner"])
        self.assertIn("status=1 was dropped", found["notes"][0])

    def test_keep_prints_a_file_and_where_it_belongs(self):
        kept = self.json_of("keep", "turbo=off", "--demo", "hybrid", "--as", "tlp")
        self.assertIn("CPU_BOOST_ON_BAT=0\n", kept["text"])
        self.assertIn(kept["path"], kept["text"])
        self.cli("keep", "smt=off", "--demo", "hybrid", "--as", "tlp", status=2)
