"""An experiment's figures are the right ones, and its result file is never ruined."""

import gzip

from support import QUICK_RUNS, CliTest


class Results(CliTest):
    def means(self, *arguments):
        return [each["mean"] for each in self.json_of("experiment", *QUICK_RUNS, *arguments)["sets"]]

    def result_lines(self):
        """Of a finished result with four runs, which are its last four lines."""
        self.cli("experiment", *QUICK_RUNS, "--vary", "n=1,2", "-o", "whole.tscope", "--", "echo", "{n}")
        return (self.folder / "whole.tscope").read_bytes().splitlines(keepends=True)

    def resumed_runs(self, data):
        (self.folder / "part.tscope").write_bytes(data)
        self.cli("experiment", "part.tscope")
        return [sorted(run["round"] for run in each["runs"]) for each in self.json_of("compare", "part.tscope")["sets"]]

    def test_held_changes_are_compared_with_what_was_found(self):
        held = ("--demo", "hybrid", "--cpus", "0", "--with", "turbo=off", "--with", "max-mhz=2400")
        found, changed = self.means(*held, "--vary", "changes=undone,made")
        self.assertAlmostEqual(changed / found, 2400 / 4800, delta=0.02)

    def test_a_resume_keeps_the_runs_whatever_the_line_endings(self):
        part = b"".join(self.result_lines()[:-2])
        for data in (part.replace(b"\n", b"\r"), part.replace(b"\n", b"\r\n"), part[:-1], part[:-20]):
            self.assertEqual(self.resumed_runs(data), [[0, 1], [0, 1]])

    def test_a_resume_leaves_a_packed_result_as_it_was(self):
        packed = gzip.compress(b"".join(self.result_lines()[:-2]))
        (self.folder / "part.gz").write_bytes(packed)
        self.assertIn("saved as gzip", self.cli("experiment", "part.gz", status=1).stderr)
        self.assertEqual((self.folder / "part.gz").read_bytes(), packed)

    def test_force_costs_no_data_until_there_is_a_run(self):
        self.write("old.tscope", "precious")
        self.cli("experiment", *QUICK_RUNS, "-o", "old.tscope", "--force", "--", "no-such-command", status=1)
        self.assertEqual(self.read("old.tscope"), "precious")
        self.cli("experiment", *QUICK_RUNS, "-o", "old.tscope", "--force", "--", "true")
        self.assertEqual(len(self.json_of("compare", "old.tscope")["sets"][0]["runs"]), 2)

    def test_force_spares_a_file_that_is_being_written(self):
        self.start("record", "--demo", "hybrid", "-o", "live.tscope")
        self.wait_until(lambda: self.read("live.tscope"))
        refused = self.cli("record", "--demo", "hybrid", "--count", "1", "--force", "-o", "live.tscope", status=1)
        self.assertIn("being written", refused.stderr)

    def test_a_resume_redoes_the_run_that_was_damaged(self):
        lines = self.result_lines()
        for damage in (lines[-3][:30] + b"\n", bytes(512)):
            self.assertEqual(self.resumed_runs(b"".join([*lines[:-3], damage, *lines[-2:]])), [[0, 1], [0, 1]])

    def test_a_resume_from_another_folder_is_refused(self):
        (self.folder / "part.tscope").write_bytes(b"".join(self.result_lines()[:-2]))
        refused = self.execute(["sh", "-c", "mkdir other; cd other; turboscope-cli experiment ../part.tscope"], status=1)
        self.assertIn("Folder:", refused.stderr)

    def test_a_metric_is_converted_to_the_unit(self):
        means = self.means("--vary", "t=900ms,1.2s", "--metric", "took (.*)", "--unit", "ms", "--", "echo", "took", "{t}")
        self.assertEqual(means, [900, 1200])

    def test_a_printed_unit_counts_in_brackets_in_words_and_without_the_flag(self):
        for values, means, better in (("900 (ms),1.2 (s)", [900, 1200], "lower"), ("900 thousand,1.2 million", [900, 1200], "higher")):
            sets = self.json_of("experiment", *QUICK_RUNS, "--vary", f"t={values}", "--metric", "r ([0-9.]+)", "--", "echo", "r", "{t}")["sets"]
            self.assertAlmostEqual(sets[1]["mean"] / sets[0]["mean"], means[1] / means[0])
            self.assertEqual(sets[0]["better"], better)

    def test_less_time_is_faster_in_any_spelling(self):
        done = self.cli("experiment", *QUICK_RUNS, "--vary", "t=10,20", "--metric", r"\d+", "--unit", "ns/op", "--", "echo", "{t}")
        self.assertIn("slower than t=10", done.stdout)

    def test_a_quoted_placeholder_is_never_run(self):
        self.cli("experiment", *QUICK_RUNS, "--vary", "v=$(touch ran),b", "--", 'echo "{v}" >> got')
        self.assertEqual(set(self.read("got").splitlines()), {"$(touch ran)", "b"})
        self.assertFalse((self.folder / "ran").exists())

    def test_a_value_that_cannot_be_quoted_is_refused_before_any_run(self):
        refused = self.cli("experiment", "--dry-run", "--vary", "v=a b,c", "--", "echo `echo {v}`", status=2)
        self.assertIn("cannot be quoted", refused.stderr)
