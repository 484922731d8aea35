"""The names of groups of cores, wherever a list of CPUs is taken."""

import csv
import io

from support import QUICK_RUNS, QUICK_SAMPLES, CliTest, json_lines


class Groups(CliTest):
    def test_info_lists_the_names_to_type(self):
        info = self.json_of("info", "--demo", "x3d")
        self.assertEqual([group["name"] for group in info["groups"]], ["l3-0", "l3-16"])
        self.assertEqual(info["core_groups"][0], {"name": "v-cache", "title": "V-Cache die", "cpus": list(range(16))})
        text = self.cli("info", "--demo", "x3d").stdout
        self.assertRegex(text, r"v-cache +0-15 +yes +96\n *no-v-cache +16-31 +no +32\n")
        self.assertRegex(self.cli("info", "--demo", "hybrid").stdout, r"p-cores +0-7 .*\n *e-cores +8-15 ")

    def test_a_change_takes_a_group(self):
        def kept(*changes):
            return self.cli("keep", "--as", "shell", "--demo", "hybrid", *changes).stdout

        self.assertEqual(kept("max-mhz=2000@E-cores,0"), kept("max-mhz=2000@0,8-15"))
        self.assertEqual(kept("max-mhz=2000@all"), kept("max-mhz=2000"))
        self.assertEqual(kept("max-mhz=2000@p", "smt=off"), kept("max-mhz=2000@0,2,4,6", "smt=off"))
        self.cli("with", "--demo", "x3d", "epp=power@no-v-cache", "x3d-mode=cache", "--", "true")

    def test_untouched_takes_a_group(self):
        lines = self.cli("watch", "--demo", "hybrid", "--format", "json", "--source", "probe", "--untouched", "e-cores,0",
                         *QUICK_SAMPLES).stdout
        probed = [cpu["cpu"] for cpu in json_lines(lines)[-1]["cpus"] if cpu["busy_mhz"] is not None]
        self.assertEqual(probed, list(range(1, 8)))

    def test_wakers_take_a_group(self):
        wakers = self.json_of("wakers", "--demo", "hybrid", "--duration", 0.2, "--cpus", "e-cores")
        self.assertEqual([cpu["cpu"] for cpu in wakers["cpus"]], list(range(8, 16)))

    def test_an_experiment_names_its_rows_after_the_groups(self):
        done = self.cli("experiment", "--demo", "hybrid", "--cpus", "p-cores", "--cpus", "e", "--baseline", "e-cores",
                        "-o", "kinds.tscope", *QUICK_RUNS)
        self.assertRegex(done.stderr, r"/4 E cores: ")
        self.assertRegex(done.stdout, r"P cores are .* than E cores")
        sets = self.json_of("compare", "kinds.tscope")["sets"]
        self.assertEqual([(each["group"], each["factors"]["cpus"]) for each in sets],
                         [("p-cores", "0-7"), ("e-cores", "8-15")])

    def test_two_dies_are_not_pooled_as_one_class(self):
        text = self.cli("experiment", "affinity", "--demo", "x3d", "--cpus", "v-cache", "--cpus", "no-v-cache",
                        "-o", "dies.tscope", *QUICK_RUNS).stdout
        self.assertRegex(text, r"GB/s +V-Cache die +Other die ")
        self.assertRegex(" ".join(text.split()), r"[Tt]he die without V-Cache is [^:]* than the die with V-Cache")
        rows = csv.DictReader(io.StringIO(self.cli("compare", "dies.tscope", "--format", "csv").stdout))
        self.assertEqual({row["group"] for row in rows}, {"v-cache", "no-v-cache"})

    def test_a_file_has_names_and_its_result_has_numbers(self):
        plan = self.write("plan.toml", 'cpus = "e-cores"\nwith = ["max-mhz=2000@e-cores"]\n'
                          '[[factor]]\nname = "threads"\nvalues = ["@up-to-double"]\n')
        resolved = self.cli("experiment", plan, "--demo", "hybrid", "--dry-run").stdout
        self.assertRegex(resolved, r"(?s)cpus = .8-15.*max-mhz=2000@8-15.*\b16\b")
        first = self.cli("experiment", plan, "--demo", "hybrid", "-o", "run.tscope", *QUICK_RUNS).stdout
        self.assertNotIn("e-cores", self.read("run.tscope"))
        self.write("cut.tscope", "".join(self.read("run.tscope").splitlines(True)[:-4]))
        self.assertIn("14/14", self.cli("experiment", "cut.tscope").stderr)
        self.assertIn("CPUs 8-15", first)

    def test_tune_takes_a_group(self):
        self.cli("tune", "--demo", "hybrid", "--cpus", "e-cores", "--vary", "turbo=off", "-o", "search.tscope")
        self.assertIn("8-15", self.read("search.tscope"))

    def test_a_wrong_name_is_answered_with_the_right_ones(self):
        for arguments in [("keep", "--as", "shell", "epp=power@v-cache"),
                          ("watch", "--untouched", "v-cache"), ("tune", "--cpus", "v-cache"),
                          ("wakers", "--cpus", "v-cache"), ("experiment", "--cpus", "v-cache"),
                          ("experiment", "scaling", "--with", "epp=power@v-cache", "--dry-run")]:
            told = self.cli(*arguments, "--demo", "hybrid", status=2).stderr
            self.assertIn("a group of this machine: p-cores, e-cores, l3-0", told)
