"""Experiments on this machine, which change none of its settings, and on the demos."""

import signal

from support import CPUS, PATIENCE_S, QUICK_RUNS, SOURCE, CliTest


def means(comparison):
    return {each["name"]: each["mean"] for each in comparison["sets"]}


class Experiments(CliTest):
    def test_a_builtin_workload_runs_where_it_is_pinned(self):
        comparison = self.json_of("experiment", "scaling", "--cpus", CPUS[-1], "--duration", "0.05", *QUICK_RUNS)
        self.assertEqual(list(means(comparison)), ["1 thread", "2 threads"])
        for run in comparison["sets"][1]["runs"]:
            self.assertGreater(run["value"], 0)
            self.assertEqual(run["ran_on"], str(CPUS[-1]))
        self.assertEqual(len(list(self.folder.glob("data/turboscope/results/*-scaling.tscope"))), 1)

    def test_a_file_fills_in_its_factors(self):
        comparison = self.json_of("experiment", SOURCE / "tests/data/experiment-v1.toml")
        self.assertEqual(list(means(comparison).values()), [101, 102, 201, 202])

    def test_a_dry_run_prints_a_file_that_gives_the_same_experiment(self):
        options = ("--demo", "hybrid", "--vary", "turbo=on,off", "--seed", "5", "--runs", "3")
        plan = self.write("plan.toml", self.cli("experiment", "--dry-run", *options).stdout)
        self.assertFalse((self.folder / "data").exists())
        self.assertEqual(self.json_of("experiment", plan, "--demo", "hybrid"), self.json_of("experiment", *options))

    def test_a_workload_replaces_the_presets_own(self):
        comparison = self.json_of("experiment", "affinity", "--demo", "server:1", "--workload", "memory")
        self.assertEqual(list(means(comparison)), ["memory, CPU 0"])

    def test_one_long_word_is_a_shell_line(self):
        comparison = self.json_of("experiment", *QUICK_RUNS, "--metric", r"\d+", "--", f"echo {'x' * 299} | wc -c")
        self.assertEqual(comparison["sets"][0]["values"], [300, 300])

    def test_a_stopped_or_killed_experiment_reopens_and_resumes(self):
        # The third run hangs, once.
        command = 'echo >>runs; [ "$(wc -l <runs)" -ne 3 ] || sleep 600'
        for number, status in ((signal.SIGTERM, 1), (signal.SIGKILL, -signal.SIGKILL)):
            self.use_new_folder()
            experiment = self.start("experiment", "--noise", *QUICK_RUNS, "-o", "result.tscope", "--", command)
            self.wait_until(lambda: len(self.read("runs")) == 3)
            experiment.send_signal(number)
            self.assertEqual(experiment.wait(PATIENCE_S), status)
            partial = self.json_of("compare", "result.tscope")
            self.assertEqual((partial["provisional"], [each["n"] for each in partial["sets"]]), (True, [1, 1]))
            whole = self.json_of("experiment", "result.tscope")
            self.assertEqual((whole["provisional"], [each["n"] for each in whole["sets"]]), (False, [2, 2]))
            self.assertEqual(whole["sets"][0]["values"][0], partial["sets"][0]["values"][0])

    def test_a_result_does_not_resume_on_another_machine(self):
        whole = (SOURCE / "tests/data/result-v1.tscope").read_text().splitlines(keepends=True)
        self.write("partial.tscope", "".join(whole[:-2]))
        self.assertIn("environment has changed", self.cli("experiment", "partial.tscope", "--demo", "hybrid", status=1).stderr)

    def test_two_machines_compare_point_by_point(self):
        for cpus in (2, 4):
            self.cli("experiment", "scaling", "--demo", f"server:{cpus}", "-o", f"{cpus}.tscope")
        comparison = self.json_of("compare", "2.tscope", "4.tscope")
        compared = {each["row"]: each["vs_first"] is not None for each in comparison["sets"]}
        self.assertEqual((compared["4 threads"], compared["8 threads"]), (True, False))
        self.assertIn("the environment differs in", " ".join(comparison["notes"]))

    def test_an_account_without_a_home_keeps_its_result_elsewhere(self):
        self.env["XDG_DATA_HOME"] = str(self.folder / self.write("not-a-folder", ""))
        self.assertIn("temporary file", self.cli("experiment", "idle-depth", "--demo", "i5-650").stderr)
        self.assertEqual(len(list(self.folder.glob("turboscope-*.tscope"))), 1)

    def test_a_held_change_is_in_the_runs_the_method_and_the_repeat_command(self):
        told = self.cli("experiment", "--demo", "hybrid", "--with", "max-mhz=3000", "--with", "idle-limit=c6@4-5",
                        "--vary", "turbo=on,off", "--cpus", "0", "--runs", "3", "-o", "held.tscope").stdout
        text = " ".join(told.replace("\\\n", "").split())
        self.assertRegex(text, r"turbo=on [^a-z]* baseline [^a-z]* 3\.00 ")
        self.assertIn("max-mhz 3000", text)
        self.assertIn("--with max-mhz=3000 --with idle-limit=C6@4-5", text)
        planned = self.cli("experiment", "--demo", "hybrid", "--with", "max-mhz=3000", "--vary", "turbo=on,off",
                           "--dry-run").stdout
        self.assertRegex(planned, "with = .*max-mhz=3000")
        self.cli("experiment", "--demo", "hybrid", "--with", "max-mhz=9", "--vary", "turbo=on,off", status=2)
