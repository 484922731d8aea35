"""The explainer names what a plain shell write has done, and only while it holds."""

from guest import CPU, CPUS, GuestTest, idle_node, policy, read, write


class Explain(GuestTest):
    def setUp(self):
        super().setUp()
        self.start("taskset", "-c", "0", "sh", "-c", "while :; do :; done")

    def explain(self):
        return self.cli_json("explain", "--duration", "0.5")

    def findings(self):
        return {finding["cause"]: finding["evidence"] for finding in self.explain()["findings"]}

    def named_while_in_force(self, cause, writes):
        """Returns the evidence."""
        found = {path: read(path) for path in writes}
        for path, value in writes.items():
            write(path, value)
        findings = self.findings()
        self.assertIn(cause, findings)
        for path, value in found.items():
            write(path, value)
        self.assertFalse({"frequency-cap", "turbo-off", "idle-limit"} & set(self.findings()))
        return findings[cause]

    def test_a_cap_that_does_not_slow_the_cpu_is_not_blamed(self):
        # The plain guest's speed never changes. test_causes.py has a cap that works.
        write(policy(0, "scaling_max_freq"), 1200000)
        checks = {check["cause"]: check for check in self.explain()["checks"]}
        self.assertEqual(checks["frequency-cap"]["state"], "ruled-out")
        self.assertIn("1200 MHz is set but not in force", checks["frequency-cap"]["evidence"])

    def test_boost_off(self):
        self.assertIn("boost", self.named_while_in_force("turbo-off", {CPU / "cpufreq/boost": 0}))

    def test_an_idle_limit(self):
        deeper = {idle_node(cpu, state, "disable"): 1 for cpu in CPUS for state in ("C2", "C3")}
        self.assertIn("C1", self.named_while_in_force("idle-limit", deeper))
