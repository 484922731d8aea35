"""Under the real drivers, each cause that is set up from outside is named first, and a healthy guest has none."""

import time

from causes import FAULTS, CauseTest
from guest import BOOT, CPU, CPUS, IDLE_STATES, POWERCAP, idle_node, policy, run, write

FAST_CPU = 0 if BOOT == "hybrid" else 2


class Causes(CauseTest):
    def test_a_healthy_guest_has_none(self):
        self.load(FAST_CPU)
        for user in ("root", "nobody"):
            explanation = self.explain(user)
            self.assertEqual({cause for cause in FAULTS if explanation["states"][cause] == "found"}, set(), explanation)
            self.assertEqual(explanation["findings"][0]["cause"], "at-top", explanation)
            self.assertEqual("turbo ratio limits" in (explanation["unseen"] or ""), user == "nobody" and BOOT != "amd")

    def test_turbo_off_by_the_os(self):
        write(*((CPU / "cpufreq/boost", 0) if BOOT == "amd" else (CPU / "intel_pstate/no_turbo", 1)))
        self.load(FAST_CPU)
        finding, _ = self.assert_named_first("turbo-off")
        self.assertEqual(finding["try"], "turbo=on")

    if BOOT != "hybrid":
        def test_a_cap(self):
            for cpu in (2, 3):
                write(policy(cpu, "scaling_max_freq"), 2000000)
            self.load(2)
            finding, _ = self.assert_named_first("frequency-cap")
            self.assertEqual(finding["cost_mhz"], 2500)

        def test_an_idle_limit(self):
            for cpu in CPUS:
                for state in IDLE_STATES[2:]:
                    write(idle_node(cpu, state, "disable"), 1)
            self.load(2)
            self.assert_named_first("idle-limit")

        def test_many_active_cores(self):
            self.load(0, 2)
            finding, as_nobody = self.assert_named_first("active-cores")
            self.assertEqual((finding["likely"], as_nobody["findings"][0]["likely"]), (BOOT == "amd", True))

    if BOOT == "amd":
        def test_turbo_off_for_one_policy(self):
            write(policy(2, "boost"), 0)
            self.load(2)
            finding, _ = self.assert_named_first("turbo-off")
            self.assertRegex(finding["evidence"], r"for core (\w+ )?\d+")

    if BOOT == "hybrid":
        def test_work_on_an_e_core(self):
            self.load(2)
            self.assert_named_first("e-core")

    if BOOT == "intel":
        def test_a_power_limit(self):
            write(POWERCAP / "intel-rapl:0/constraint_0_power_limit_uw", 12000000)
            self.load(2)
            time.sleep(2)  # The limit bounds a running mean.
            finding, as_nobody = self.assert_named_first("power-limit")
            self.assertEqual((finding["likely"], as_nobody["findings"][0]["likely"]), (False, True))

        def test_heat(self):
            self.addCleanup(run, "wrmsr", "0x1a2", "0x640000")
            self.assertEqual(run("wrmsr", "0x1a2", "0x3c640000").returncode, 0)  # It throttles at 40 °C.
            self.load(2)
            time.sleep(2)
            self.assert_named_first("thermal", without_privilege=("found", "not-checked"))
