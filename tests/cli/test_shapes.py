"""The JSON keys that outside scripts rely on, in any locale."""

import csv
import io
import shutil
import subprocess

from support import CPUS, QUICK_RUNS, QUICK_SAMPLES, CliTest, json_lines

MACHINES = ((), ("--demo", "i5-650"), ("--demo", "hybrid"))


class Shapes(CliTest):
    def test_info(self):
        for machine in MACHINES:
            info = self.json_of("info", *machine)
            self.assert_keys(info, "model packages cores bus_mhz base_mhz max_mhz frequency_driver turbo cpus sources")
            self.assert_keys(info["cpus"][0], "cpu online package core kind min_mhz base_mhz max_mhz idle_states idle_limit")
            self.assert_keys(info["sources"][0], "name usable reason")
        self.assertEqual((info["cores"], info["max_mhz"], info["turbo"][0]["kind"]), (12, 4800, "P"))
        self.assertEqual(info["turbo"][0]["steps"][0], {"active_cores": 1, "mhz": 4800})

    def test_watch(self):
        for machine in MACHINES:
            samples = json_lines(self.cli("watch", "--format", "json", *QUICK_SAMPLES, *machine).stdout)
            self.assertEqual(len(samples), 2)
            self.assertLess(samples[0]["time"], samples[1]["time"])
            self.assert_keys(
                samples[1]["cpus"][0], "cpu busy_mhz avg_mhz requested_mhz busy_pct turbo_steps frequency_source idle_pct"
            )

    def test_a_commands_output_stays_out_of_the_data(self):
        done = self.cli("watch", "--format", "json", "--", "echo", "hello")
        self.assertGreaterEqual(len(json_lines(done.stdout)), 1)
        self.assertIn("hello", done.stderr)

    def test_knobs(self):
        for machine in MACHINES:
            for knob in self.json_of("knobs", *machine)["knobs"]:
                self.assert_keys(knob, "name value choices available reason")
                self.assertEqual(knob["available"], knob["reason"] is None)

    def test_explain(self):
        for machine in MACHINES:
            self.assert_keys(self.json_of("explain", "--duration", "0.1", *machine)["findings"][0], "cause evidence remedy")
        finding = self.json_of("explain", "--duration", "0.1", "--demo", "i5-650")["findings"][0]
        self.assertEqual((finding["cause"], finding["try"]), ("idle-limit", "idle-limit=C3"))

    def test_load(self):
        load = self.json_of("load", "integer", "--cpus", CPUS[-1], "--duration", "0.5")
        self.assertEqual([worker["cpu"] for worker in load["cpus"]], CPUS[-1:])
        self.assertGreater(load["value"], 0)

    def test_experiment_and_compare(self):
        experiment = self.json_of("experiment", "idle-depth", "--demo", "i5-650", "-o", "kept.tscope")
        self.assertEqual(self.json_of("compare", "kept.tscope"), experiment)
        self.assertTrue(experiment["simulated"])
        columns = self.json_of("compare", self.write("a", "1\n2\n3\n"), self.write("b", "11\n12\n13\n"))
        for first, second, *_ in (experiment["sets"], columns["sets"]):
            self.assert_keys(second, "name n min max median mean stddev values vs_first")
            self.assert_keys(second["vs_first"], "difference margin percent significant")
            self.assertIsNone(first["vs_first"])
            self.assertTrue(second["vs_first"]["significant"])
        self.assertEqual(columns["sets"][1]["vs_first"]["percent"], 500)

    def test_csv_is_rectangular(self):
        for subcommand, *rest in (
            ("info",),
            ("knobs",),
            ("explain", "--duration", "0.1"),
            ("watch", *QUICK_SAMPLES),
            ("load", "aes", "--duration", "0.1"),
            ("experiment", "affinity", *QUICK_RUNS),
        ):
            text = self.cli(subcommand, "--format", "csv", "--demo", "i5-650", *rest).stdout
            widths = [len(row) for row in csv.reader(io.StringIO(text))]
            self.assertGreater(len(widths), 1, subcommand)
            self.assertEqual(len(set(widths)), 1, subcommand)


class DecimalCommas(CliTest):
    def use_comma_locale(self):
        """Makes its own, since few machines have one installed."""
        if not shutil.which("localedef"):
            self.skipTest("there is no localedef")
        self.write("source", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
        characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
        self.write("charmap", f"<code_set_name> ASCII\nCHARMAP\n{characters}END CHARMAP\n")
        # It warns of the categories that are left out.
        subprocess.run(["localedef", "-c", "-f", "./charmap", "-i", "./source", "./comma"], cwd=self.folder, capture_output=True)
        self.env.update(LOCPATH=str(self.folder), LC_ALL="comma")
        if self.execute(["locale", "decimal_point"]).stdout != ",\n":
            self.skipTest("localedef made no locale")

    def test_output_is_the_same(self):
        self.cli("record", "--demo", "i5-650", "-o", "samples.tscope", *QUICK_SAMPLES)
        files = self.write("a", "1.5\n2.25\n3000.125\n"), self.write("b", "4.5\n5.5\n7.75\n")
        commands = [
            (*command, "--format", form)
            for command in (
                ("info", "--demo", "i5-650"),
                ("export", "samples.tscope"),
                ("compare", "--confidence", "99.5", *files),
                ("experiment", "idle-depth", "--demo", "i5-650", "--seed", "1", "--duration", "0.5"),
            )
            for form in ("json", "csv")
        ]
        plain = [self.cli(*command).stdout for command in commands]
        self.use_comma_locale()
        self.assertEqual([self.cli(*command).stdout for command in commands], plain)
