"""`wakers` on the simulator, on recordings and, by counts, on this machine. The guest's tests cover the trace."""

import csv
import io
import json

from support import CPUS, CliTest, json_lines


class Wakers(CliTest):
    def test_the_demos_give_the_fixed_keys_and_say_that_they_are_simulated(self):
        for model in ("hybrid", "i5-650"):
            wakers = self.json_of("wakers", "--demo", model, "--duration", 0.4, "--cpus", "1,3")
            self.assertEqual((wakers["method"], wakers["simulated"]), ("counts", True))
            self.assertEqual([cpu["cpu"] for cpu in wakers["cpus"]], [1, 3])
            cpu = wakers["cpus"][0]
            self.assert_keys(cpu["causes"][0], "kind name pid per_s sender")
            rates = [cause["per_s"] for cause in cpu["causes"]]
            self.assertEqual(rates, sorted(rates, reverse=True))
            self.assertAlmostEqual(sum(rates), cpu["wakeups_per_s"], delta=4)
            self.assertIn("audio-mixer", [cause["name"] for cause in cpu["causes"]])
        self.assertRegex(self.cli("wakers", "--demo", "hybrid", "--duration", 0.2).stdout, r"Estimated .*\(simulated\)")

    def test_this_machine_is_counted(self):
        wakers = self.json_of("wakers", "--method", "counts", "--duration", 0.3)
        self.assertEqual((wakers["method"], wakers["simulated"]), ("counts", False))
        self.assertGreaterEqual(wakers["duration"], 0.29)
        self.assertLessEqual(set(CPUS), {cpu["cpu"] for cpu in wakers["cpus"]})

    def test_a_recording_keeps_them_and_a_name_stays_text(self):
        self.cli("record", "--demo", "hybrid", "--wakers", "--interval", 0.3, "--count", 2, "-o", "run.tscope")
        self.assertEqual(json_lines(self.read("run.tscope"))[0]["version"], 1)
        self.write("hostile.tscope", self.read("run.tscope").replace('"compositor"', json.dumps("=1,\x1b[2J\n\"x")))
        text = self.cli("wakers", "hostile.tscope", "--cpus", 0).stdout
        self.assertIn('=1,?[2J "x (1200)', text)
        rows = list(csv.DictReader(io.StringIO(self.cli("wakers", "hostile.tscope", "--format", "csv").stdout)))
        self.assertEqual([row["name"] for row in rows if row["pid"] == "1200"], ["'=1,?[2J \"x"])

    def test_a_programs_threads_add_up_and_their_names_can_be_hidden(self):
        self.cli("record", "--demo", "hybrid", "--wakers", "--interval", 0.3, "--count", 2, "-o", "run.tscope")
        lines = json_lines(self.read("run.tscope"))
        for cpu in (cpu for line in lines if "wakers" in line for cpu in line["wakers"]["cpus"]):
            cpu["wakeups_per_s"] = 50
            cpu["causes"] = [
                {"kind": "task", "name": name, "pid": pid, "per_s": rate, "program": "browser", "program_pid": 10}
                for name, pid, rate in [("Renderer", 11, 30), ("Socket", 12, 20)]
            ]
        self.write("run.tscope", "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))

        def printed(*arguments):
            return self.cli("wakers", "run.tscope", "--cpus", "0-1", *arguments).stdout

        self.assertRegex(printed(), r"browser +all its threads +core P 0 +100 +100%\n +- Renderer \(11\) of browser")
        self.assertEqual(json.loads(printed("--format", "json"))["programs"], [
            {"name": "browser", "pids": [10], "per_s": 100, "cpus": [{"cpu": 0, "per_s": 50}, {"cpu": 1, "per_s": 50}]}])
        rows = csv.DictReader(io.StringIO(printed("--format", "csv")))
        self.assertEqual([row["program_per_s"] for row in rows], ["50.00"] * 4)
        for form in ("text", "json", "csv"):
            self.assertNotRegex(printed("--hide-tasks", "--format", form), "browser|Renderer|Socket")
        self.assertRegex(printed("--hide-tasks"), r"task 10 +all its threads")

    def test_a_recording_has_them_to_its_end(self):
        self.cli("record", "--demo", "i5-650", "--wakers", "--interval", 0.3, "--count", 5, "-o", "run.tscope")
        self.assertIn('"wakers":', self.read("run.tscope").splitlines()[-1])

    def test_mistakes_are_named(self):
        self.cli("record", "--demo", "hybrid", "--interval", 0.05, "--count", 1, "-o", "plain.tscope")
        for status, told, *arguments in [
            (1, "holds no wakers", "plain.tscope"),
            (2, "leave out", "plain.tscope", "--duration", 1),
            (2, "no CPU 99", "--demo", "hybrid", "--cpus", 99),
            (2, "duration", "--demo", "hybrid", "--duration", 0),
            (1, "real Linux", "--demo", "hybrid", "--method", "trace"),
        ]:
            self.assertIn(told, self.cli("wakers", *arguments, status=status).stderr)
