"""Results are named, compared and repeated from the command line, and the studies' recipes work."""

import os
import re
import signal
import subprocess
import time

from support import CLI, QUICK_RUNS, SOURCE, CliTest, parse_json

DEMO = ("--demo", "i5-650")


def turbostat_table(mhz):
    return f"Core\tCPU\tBusy%\tBzy_MHz\tTSC_MHz\n-\t-\t50.00\t{mhz}\t3000\n0\t0\t99.50\t{mhz}\t3000\n1\t1\t0.50\t{mhz}\t3000\n"


def monitor_table(mhz):
    return ("    | Mperf              || Idle_Stats\n CPU| C0   | Cx   | Freq  || POLL | C1   | C6\n"
            f"   0| 99.00|  1.00|  {mhz}||  0.00|  0.50|  0.50\n   1|  1.00| 99.00|  {mhz}||  0.00|  1.00| 98.00\n")


def no_turbo(value):
    return f"$ grep . /sys/devices/system/cpu/intel_pstate/*\n/sys/devices/system/cpu/intel_pstate/no_turbo:{value}\n"


class Comparing(CliTest):
    def test_labels_name_the_files_and_one_is_the_baseline(self):
        files = self.write("a.txt", "10\n11\n12\n"), self.write("b.txt", "20\n22\n24\n")
        old, new = self.json_of("compare", *files, "--label", "old", "--label", "new", "--baseline", "new")["sets"]
        self.assertEqual((old["label"], new["label"], new["vs_first"]), ("old", "new", None))
        self.assertEqual((old["vs_first"]["first"], old["vs_first"]["percent"]), ("new", -50))
        for wrong in (["--label", "x"] * 2, ["--label", "x", "--label", "y", "--label", "z"], ["--baseline", "none"]):
            self.cli("compare", *files, *wrong, status=2)

    def test_a_result_keeps_its_label_and_note_and_is_listed(self):
        self.cli("experiment", "idle-depth", *DEMO, "--label", "stock", "-o", "r.tscope")
        self.cli("results", "r.tscope", "--note", "fan at full speed")
        (listed,) = self.json_of("results")["results"]
        self.assertEqual((listed["label"], listed["note"]), ("stock", "fan at full speed"))
        self.cli("results", "r.tscope", "--label", "renamed")
        compared = self.json_of("compare", "r.tscope")
        self.assertEqual({each["label"] for each in compared["sets"]}, {"renamed"})
        self.assertIn("fan at full speed", compared["notes"])
        self.cli("results", self.write("other.txt", "1\n"), "--label", "x", status=1)
        self.assertEqual(self.read("other.txt"), "1\n")

    def test_a_mistyped_baseline_is_refused_before_any_run(self):
        self.cli("experiment", *QUICK_RUNS, "--vary", "n=1,2", "--baseline", "n=3", "--", "touch", "{n}", status=2)
        self.assertEqual(list(self.folder.glob("[12]")), [])

    def test_csv_has_a_column_for_each_factor_after_the_old_ones(self):
        header = self.cli("experiment", "turbo-or-latency", *DEMO, "--format", "csv").stdout.splitlines()[0]
        self.assertRegex(header, "^name,n,min,max,median,mean,.*,tainted_runs,remark,.*,joules,.*,max-mhz,idle-limit$")

    def test_the_printed_command_repeats_the_plan(self):
        self.write("own.toml", 'name = "own"\nview = "curve"\ncommand = "echo \'{v}\'\\ntrue"\n[[factor]]\nname = "v"\nvalues = ["a,b", "c"]\n')
        for arguments in (
            ["affinity", *DEMO, "--vary", "idle-limit=C2"],
            ["turbo-ladder", *DEMO],
            ["--workload", "aes", "--cpus", "0,2", "--cpus", "1", *DEMO, "--duration", "0.3"],
            ["--noise", *DEMO],
            ["own.toml"],
            ["scaling", "--vary", "threads=1,2", "--prepare", "echo 'a b'", "--", "echo", "-j{threads}", "$x y"],
            ["--vary", "v=-1,a b", "--metric", r"(\d+)", "--unit", "ms", "--", "echo 5 {v}"],
        ):
            with self.subTest(arguments=arguments):
                (command,) = self.json_of("experiment", *QUICK_RUNS, "--force", "-o", "first.tscope", *arguments)["repeat"]
                again = command.replace("turboscope-cli experiment", "turboscope-cli experiment --dry-run")
                plan = parse_json(self.read("first.tscope").splitlines()[1])["plan"]
                without_text = lambda toml: re.sub("description = .*\n", "", toml)
                self.assertEqual(without_text(self.execute(["sh", "-c", again]).stdout), without_text(plan))

    def test_recordings_and_logs_compare_without_a_test(self):
        data = SOURCE / "tests/data/guests"
        for files in (("intel-root-idle.tscope", "intel-root-loaded.tscope"),
                      ("intel-loaded.turbostat.txt", "intel-power-limit.turbostat.txt")):
            paths = [data / name for name in files]
            first, second = self.json_of("compare", *paths)["recordings"]
            self.assertNotEqual(first["figures"]["watts"], second["figures"]["watts"])
            text = self.cli("compare", *paths).stdout
            self.assertIn("Busy clock", text)
            self.assertNotRegex(text, r"\*|confidence")
            self.cli("compare", *paths, "--format", "ministat", status=2)
        self.assertIn("is a recording", self.cli("compare", paths[0], SOURCE / "tests/data/result-v1.tscope", status=1).stderr)

    def assert_clocks_compared(self, *files):
        recordings = self.json_of("compare", *files)["recordings"]
        self.assertEqual([round(each["figures"]["busy_mhz"]) for each in recordings], [2000, 4000])
        return recordings

    def assert_turbo_off_then_on(self, *files):
        recordings = self.assert_clocks_compared(*files)
        self.assertEqual([each["cause"] == "turbo-off" for each in recordings], [True, False])
        self.assertEqual(self.json_of("compare", *files)["set_up_differences"], [{"name": "turbo", "values": ["off", "on"]}])

    def test_pastes_compare_with_the_settings_that_they_list(self):
        self.assert_turbo_off_then_on(self.write("t1.txt", turbostat_table(2000) + no_turbo(1)),
                                      self.write("t2.txt", turbostat_table(4000) + no_turbo(0)))
        self.assert_clocks_compared(self.write("m1.txt", monitor_table(2000)), self.write("m2.txt", monitor_table(4000)))

    def test_two_runs_in_one_paste_compare(self):
        slow, fast = ("$ sudo turbostat -n 1\n" + turbostat_table(mhz) for mhz in (2000, 4000))
        self.assert_turbo_off_then_on(self.write("after.txt", slow + no_turbo(1) + fast + no_turbo(0)))
        self.assert_turbo_off_then_on(self.write("before.txt", no_turbo(1) + slow + no_turbo(0) + fast))
        paste = self.write("monitor.txt", f"Before:\n{monitor_table(2000)}After:\n{monitor_table(4000)}")
        recordings = self.assert_clocks_compared(paste, "--label", "old", "--label", "new")
        self.assertEqual([each["label"] for each in recordings], ["old", "new"])
        self.cli("compare", self.write("one-run.txt", slow + turbostat_table(4000)), status=1)

    def test_the_runs_of_a_paste_that_is_too_long_to_keep_are_never_averaged(self):
        chatter = ("x" * 60000 + "\n") * 600
        paste = "".join("$ sudo turbostat -n 1\n" + turbostat_table(mhz) + chatter for mhz in (2000, 4000))
        self.assertIn("save it as a file", self.cli("compare", "-", stdin=paste, status=1).stderr)
        self.assert_clocks_compared(self.write("long.txt", paste))

    def test_settings_between_two_runs_go_with_their_own_run_or_are_refused(self):
        slow, fast = ("$ sudo turbostat -n 1\n" + turbostat_table(mhz) for mhz in (2000, 4000))
        lscpu = "$ lscpu\nArchitecture: x86_64\nModel name: Intel(R) Core(TM) i7-8700\n"
        self.assert_turbo_off_then_on(self.write("last.txt", no_turbo(1) + slow + no_turbo(0) + fast + lscpu))
        self.assert_turbo_off_then_on(self.write("first.txt", lscpu + slow + no_turbo(1) + fast + no_turbo(0)))
        write = "$ echo 0 | sudo tee /sys/devices/system/cpu/intel_pstate/no_turbo\n0\n"
        recordings = self.assert_clocks_compared(self.write("written.txt", slow + no_turbo(1) + write + fast))
        self.assertEqual([each["cause"] == "turbo-off" for each in recordings], [True, False])
        unclear = self.write("unclear.txt", slow + no_turbo(1) + fast)
        self.assertIn("may belong to either", self.cli("compare", unclear, status=1).stderr)
        self.assertEqual(self.json_of("compare", self.write("once.txt", lscpu + slow + fast))["set_up_differences"], [])
        beside_another = self.json_of("compare", "last.txt", self.write("other.txt", slow))["recordings"]
        self.assertEqual([round(each["figures"]["busy_mhz"]) for each in beside_another], [2000, 4000, 2000])

    def stopped_run(self, stop_whole_group, *options):
        """Stops the first run for longer than its timeout, and returns the runs and how often the command started."""
        self.write("starts", "")
        words = [CLI, "experiment", "--format", "json", *QUICK_RUNS, *options, "--", "sh", "-c",
                 'echo $$ >> starts; while [ ! -e go ]; do sleep 0.02; done']
        with subprocess.Popen(words, cwd=self.folder, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              text=True, start_new_session=True) as process:
            self.wait_until(lambda: self.read("starts"))
            target = -process.pid if stop_whole_group else int(self.read("starts"))
            os.kill(target, signal.SIGSTOP)
            time.sleep(2.2)
            self.write("go", "")
            os.kill(target, signal.SIGCONT)
            runs = parse_json(process.communicate()[0])["sets"][0]["runs"]
        (self.folder / "go").unlink()
        return len(runs), len(self.read("starts").split())

    def test_a_run_that_was_stopped_is_done_again(self):
        self.assertEqual(self.stopped_run(True, "--timeout", "2"), (2, 3))
        self.assertEqual(self.stopped_run(False), (2, 3))

    def test_each_study_ends_in_its_table_and_chart(self):
        page = (SOURCE / "docs/studies.md").read_text(encoding="utf-8")
        recipes = dict(re.findall(r"^## ([a-z-]+).*?^```bash\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
        wanted = {"idle-depth": "C1 +C2 +C3", "turbo-or-latency": "Cap 3067 MHz", "affinity": "2 threads, 1 core",
                  "scaling": "old +new", "clocksource": "ns a call"}
        self.assertEqual(set(recipes), set(wanted))
        # Settings are changed only on the simulator here. The guest's tests run these recipes on a real kernel.
        simulate = f'turboscope-cli() {{ [ "$1" != experiment ] || set -- "$@" {" ".join(DEMO)}; command turboscope-cli "$@"; }}\n'
        for study, recipe in recipes.items():
            with self.subTest(study=study):
                self.assertRegex(self.execute(["bash", "-e", "-c", simulate + recipe]).stdout, wanted[study])
                self.assertGreater((self.folder / f"{study}.png").stat().st_size, 50_000)

    def test_a_report_of_many_arms_is_bounded(self):
        self.cli("experiment", *DEMO, "--vary", "threads=" + ",".join(map(str, range(1, 301))), "--runs", 2,
                 "--duration", 0.05, "-o", "wide.tscope")
        for report in ("wide.png", "wide.txt"):
            self.execute(["turboscope", "wide.tscope", "--report", report])
        self.assertLess(int.from_bytes((self.folder / "wide.png").read_bytes()[20:24], "big"), 6000)
        self.assertIn("252 of 300 rows are left out", self.read("wide.txt"))

    def test_the_window_reports_on_all_that_compare_takes(self):
        self.write("a.txt", "10\n11\n12\n"), self.write("b.txt", "20\n22\n24\n")
        recordings = [str(SOURCE / f"tests/data/guests/intel-root-{each}.tscope") for each in ("idle", "loaded")]
        for files, wanted in ((["a.txt"], "on average"), (["a.txt", "b.txt", "--label", "<b>x"], "higher than <b>x"),
                              (recordings, "Busy clock")):
            self.execute(["turboscope", *files, "--report", "out.txt", "--force"])
            self.assertIn(wanted, self.read("out.txt"))
