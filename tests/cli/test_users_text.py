"""Names, values and output from the user stay text: they steer no terminal, shell, spreadsheet or Markdown viewer."""

import csv
import io

from support import QUICK_RUNS, QUICK_SAMPLES, CliTest

ESCAPE = "\x1b[2J"
PLAN = r"""
name = "../<b>\u001b[2J{}"
command = "printf %s {word} >>seen"
[[factor]]
name = "word"
values = ["$(touch pwned)", "a|<b>\u001b[2J"]
[[factor]]
name = "copy"
values = ["=1+1"]
"""


class UsersText(CliTest):
    def test_in_an_experiment(self):
        done = self.cli("experiment", self.write("plan.toml", PLAN), *QUICK_RUNS)
        self.assertNotIn("\x1b", done.stdout + done.stderr)
        self.assertIn("$(touch pwned)", self.read("seen"))
        self.assertFalse((self.folder / "pwned").exists())
        (result,) = self.folder.glob("data/turboscope/results/*.tscope")
        self.assertEqual(self.json_of("compare", result)["name"], f"../<b>{ESCAPE}{{}}")
        self.assertNotRegex(self.cli("compare", result, "--format", "markdown").stdout, r"(?<!\\)<b|a\||\x1b")

    def test_in_file_names(self):
        names = [self.write(name, "1\n2\n3\n") for name in ("=cmd()", f'a,"b"{ESCAPE}')]
        for form in ("text", "ministat", "markdown", "csv"):
            text = self.cli("compare", "--format", form, *names).stdout
            self.assertNotIn("\x1b", text, form)
        rows = list(csv.reader(io.StringIO(text)))
        self.assertEqual(rows[1][0], "'=cmd()")
        self.assertTrue(rows[2][0].startswith('a,"b"'))

    def test_in_errors(self):
        for arguments, status in (
            (("export", ESCAPE), 1),
            ((ESCAPE,), 2),
            (("watch", "--format", ESCAPE), 2),
            (("experiment", *QUICK_RUNS, "--", f"echo '{ESCAPE}'; false"), 1),
        ):
            self.assertNotIn("\x1b", self.cli(*arguments, status=status).stderr, arguments)

    def test_in_a_recording_from_elsewhere(self):
        recording = self.cli("record", "--demo", "hybrid", "-o", "-", *QUICK_SAMPLES).stdout
        self.write("other.tscope", recording.replace("Hybrid 4P", r"\u001b[2J").replace("C1E", r"\u001b[2J"))
        for subcommand in ("export", "explain"):
            for form in ("text", "csv"):
                self.assertNotIn("\x1b", self.cli(subcommand, "--format", form, "other.tscope").stdout)
