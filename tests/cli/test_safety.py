"""No output replaces a file unasked, no shell line runs unseen, and nothing private is in what is made for posting."""

import json
import os

from support import PROGRAMS, QUICK_RUNS, QUICK_SAMPLES, SOURCE, CliTest

RECORDING = (SOURCE / "tests/data/version-1.tscope").read_text(encoding="utf-8")
DEMO = ("--demo", "i5-650")


class WindowTest(CliTest):
    def window(self, *arguments, **options):
        if not (PROGRAMS / "turboscope").exists():
            self.skipTest("the window is not built")
        self.env.update(QT_QPA_PLATFORM="offscreen", XDG_RUNTIME_DIR=str(self.folder))
        return self.execute(["turboscope", *map(str, arguments)], **options)


class Outputs(WindowTest):
    def other_names(self, name, ending):
        os.symlink(name, self.folder / f"soft{ending}")
        os.link(self.folder / name, self.folder / f"hard{ending}")
        return (name, f"../{self.folder.name}/{name}", f"soft{ending}", f"hard{ending}")

    def test_the_window_replaces_a_file_only_with_force(self):
        self.write("old.png", "kept")
        refusal = self.cli("capture", *DEMO, "-o", "old.png", status=1).stderr.removeprefix("turboscope-cli")
        for option in ("--report", "--screenshot"):
            self.write("old.png", "kept")
            self.assertEqual(self.window(*DEMO, "--duration", 3600, option, "old.png", status=1).stderr, "turboscope" + refusal)
            self.assertEqual(self.read("old.png"), "kept")
            self.window(*DEMO, "--duration", 0.1, option, "old.png", "--force")
            self.assertEqual((self.folder / "old.png").read_bytes()[1:4], b"PNG")
        self.window(*DEMO, "--report", "new.png", "--screenshot", "./new.png", status=2)

    def test_the_window_never_replaces_an_input(self):
        self.write("log.txt", RECORDING), self.write("other.txt", RECORDING)
        for name in self.other_names("log.txt", ".txt"):
            for inputs in (["log.txt"], ["other.txt", "log.txt"], ["--machine", "log.txt"]):
                self.assertIn("is an input", self.window(*inputs, "--report", name, "--force", status=1).stderr)
        self.assertIn("is an input", self.execute(["sh", "-c", "turboscope - --report log.txt --force <log.txt"], 1).stderr)
        self.assertEqual(self.read("log.txt"), RECORDING)

    def test_no_subcommand_replaces_an_input(self):
        plan = self.write("plan.toml", "runs = 2\n")
        for name in self.other_names(plan, ".toml"):
            for line in (f"experiment {plan}", f"experiment - <{plan}", f"capture <{plan}"):
                done = self.execute(["sh", "-c", f"turboscope-cli {line} --demo hybrid --force -o {name}"], 1)
                self.assertIn("is an input", done.stderr)
            self.cli("record", "--force", "-o", name, "--", "cat", plan, status=1)
        self.assertEqual(self.read(plan), "runs = 2\n")

    def test_no_output_replaces_a_file_that_a_command_names(self):
        data = self.write("my data.txt", "kept\n")
        self.write("plan.toml", f"command = \"cat '{data}'\"\n")
        for line in (("record", "--", "sh", "-c", f"cat <'{data}'"), ("record", "--", "dd", f"if={data}"),
                     ("experiment", "--", f"cat '{data}'"), ("experiment", "plan.toml"),
                     ("experiment", "--prepare", f"cat '{data}'", "--", "true"),
                     ("experiment", "--vary", f"f=plan.toml,{data}", "--", "cat", "{f}")):
            self.assertIn("is an input", self.cli(line[0], "--force", "-o", data, *line[1:], status=1).stderr)
        self.assertEqual(self.read(data), "kept\n")

    def test_metrics_replace_only_their_own_file(self):
        metrics = ("metrics", *DEMO, *QUICK_SAMPLES, "-o", "a.prom")
        for foreign in ("a.prom", "a.prom.tmp"):
            self.write(foreign, "backup_age_seconds 5\n")
            self.assertIn("--force", self.cli(*metrics, status=1).stderr)
            self.assertEqual(self.read(foreign), "backup_age_seconds 5\n")
            self.cli(*metrics, "--force")
        self.write("a.prom.tmp", self.read("a.prom")[:12] + "\0\0")
        self.cli(*metrics)
        self.assertIn("turboscope_info", self.read("a.prom"))


class ShellLines(CliTest):
    def without_last_run(self, name):
        return self.write("part.tscope", "".join(self.read(name).splitlines(keepends=True)[:-1]))

    def test_a_demo_runs_none(self):
        plan = self.write("plan.toml", 'prepare = "touch ran"\n')
        self.assertIn("no shell line", self.cli("experiment", plan, *DEMO, *QUICK_RUNS, "-o", "a.tscope").stderr)
        self.cli("experiment", self.without_last_run("a.tscope"), *DEMO)
        self.cli("tune", *DEMO, "--prepare", "touch ran", "--budget", 30)
        self.cli("experiment", self.write("own.toml", 'command = "touch ran"\n'), *DEMO, status=2)
        self.assertFalse((self.folder / "ran").exists())

    def test_those_of_a_file_are_shown_before_they_run(self):
        plan = self.write("plan.toml", f'prepare = "true #\\ntouch {"x" * 200}"\ncommand = ["echo", "\\u001b[2K"]\n')
        first = self.cli("experiment", plan, *QUICK_RUNS, "-o", "a.tscope")
        for done in (first, self.cli("experiment", self.without_last_run("a.tscope"))):
            before_runs = done.stderr.partition("saving each run")[0]
            self.assertIn(f"prepare: true #\\ntouch {'x' * 200}\n", before_runs)
            self.assertIn("command: echo '\\x1b[2K'\n", before_runs)


class Posting(WindowTest):
    def setUp(self):
        super().setUp()
        self.home = self.folder / "ada"
        self.home.mkdir()
        self.env["HOME"] = str(self.home)
        self.job = self.home / "myjob"
        self.job.write_text('#!/bin/sh\necho "$WORD $1" >>seen\n')
        self.job.chmod(0o755)

    def assert_public(self, text):
        self.assertNotRegex(text, f"sesame|{self.home}|/home/bob")

    def report(self, *arguments):
        self.window(*arguments, "--report", "report.txt", "--force")
        self.window(*arguments, "--report", "report.svg", "--force")
        self.assert_public(self.read("report.txt") + self.read("report.svg"))
        return self.read("report.txt")

    def test_a_recording_stores_no_secret(self):
        self.cli("record", *QUICK_SAMPLES, "-o", "a.tscope", "--", "env", "WORD=open sesame", self.job, self.home / "data")
        self.assert_public(self.read("a.tscope"))
        self.assertIn(json.dumps('env WORD="$WORD" ~/myjob ~/data'), self.read("a.tscope"))

    def test_a_command_in_a_stored_recording_is_redacted(self):
        lines = RECORDING.splitlines()
        last_s = [record["time"] for record in map(json.loads, lines) if record["type"] == "sample"][-1]
        mark = {"type": "event", "time": last_s - 0.01, "kind": "load", "text": "env 'WORD=sesame' myjob /home/bob/data"}
        old = self.write("old.tscope", "\n".join([*lines, json.dumps(mark), ""]))
        for form in ("text", "json", "csv", "perfetto"):
            done = self.cli("export", old, "--format", form)
            self.assert_public(done.stdout + done.stderr)
            self.assertIn("myjob ~/data", done.stdout + done.stderr)
        self.assertIn('env WORD="$WORD" myjob ~/data', self.report(old))
        self.assertNotIn("myjob", self.report(old, "--hide-tasks") + self.read("report.svg"))

    def test_a_result_is_posted_without_its_secrets_and_resumes_with_them(self):
        prepare = f"export KEY='sesame'; cd {self.home}"
        for command in (["env", "WORD=sesame", self.job, f"{self.home}/a b"], [f"WORD=sesame {self.job} '{self.home}/a b'"]):
            result = self.home / "a.tscope"
            done = self.cli("experiment", *QUICK_RUNS, "--prepare", prepare, "--force", "-o", result, "--", *command)
            self.assert_public(done.stdout)
            result.write_text("".join(result.read_text().splitlines(keepends=True)[:-1]))
            self.write("seen", "")
            self.cli("experiment", result)
            self.assertEqual(self.read("seen"), f"sesame {self.home}/a b\n")
            for form in ("text", "json", "csv", "markdown", "grid-csv"):
                self.assert_public(self.cli("compare", "--format", form, result, result).stdout)
            (repeat,) = self.json_of("compare", result)["repeat"]
            self.write("seen", "")
            self.execute(["env", "WORD=other", "sh", "-c", repeat])
            self.assertEqual(self.read("seen"), f"other {self.home}/a b\n" * 2)
        self.assertIn("~/myjob", self.report(result))
        self.assertNotRegex(self.report(result, "--hide-tasks") + self.read("report.svg"), "myjob|export|repeat")

    def test_varied_paths_can_be_repeated(self):
        (repeat,) = self.json_of("experiment", *QUICK_RUNS, "--vary", f"f={self.home}/a,{self.home}/b", "--", self.job, "{f}")["repeat"]
        self.assert_public(repeat)
        self.write("seen", "")
        self.execute(["sh", "-c", repeat])
        self.assertEqual(set(self.read("seen").split()), {f"{self.home}/a", f"{self.home}/b"})

    def test_the_commands_and_file_names_of_other_tools_are_redacted(self):
        results = [{"command": f"WORD=sesame{i} myjob /home/bob/x", "times": [i, 2, 3], "exit_codes": [0, 0, 1]} for i in (1, 2)]
        (self.home / "a.json").write_text(json.dumps({"results": results}))
        timed = "$ time WORD='open sesame' {}\nreal 1.{}\nuser 1.00\nsys 0.00\n"
        self.write("timed", "".join(timed.format(job, run) for job in ("one", "two") for run in (10, 20, 30)))
        self.assertEqual(self.json_of("compare", "timed")["sets"][0]["name"], 'time WORD="$WORD" one')
        (self.home / "b.txt").write_text("1\n2\n3\n")
        for form in ("text", "json", "csv", "markdown", "ministat"):
            self.assert_public(self.cli("compare", "--format", form, self.home / "a.json").stdout)
            self.assert_public(self.cli("compare", "--format", form, self.home / "b.txt", self.home / "b.txt").stdout)
        self.assertNotIn("myjob", self.report(self.home / "a.json", "--hide-tasks"))
        (self.home / "paste").write_bytes((SOURCE / "tests/data/pasted/tlp-stat.txt").read_bytes())
        for form in ("text", "json", "csv", "markdown"):
            self.assert_public(self.cli("explain", "--format", form, self.home / "paste").stdout)
