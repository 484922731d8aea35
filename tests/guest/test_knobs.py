"""Each knob takes effect in the kernel's own files, and goes back."""

import time

from guest import (CLOCKSOURCE, CPU, CPUS, HELPER, GuestTest, idle_counters, idle_node, policy, read, run, settings,
                   wait_until, write)


class Knobs(GuestTest):
    def test_every_knob_takes_effect_and_goes_back(self):
        changes = {"smt": "off", "turbo": "off", "governor": "performance", "max-mhz": "2000", "min-mhz": "1600",
                   "idle-limit": "C2", "clocksource": "hpet"}
        self.assertEqual(set(self.cpu_knobs()), set(changes))
        held = self.hold(*(f"{knob}={value}" for knob, value in changes.items()))
        self.assertEqual((read(CPU / "online"), read(CPU / "cpufreq/boost"), read(CLOCKSOURCE)), ("0,2", "0", "hpet"))
        for cpu in (0, 2):
            self.assertEqual([read(policy(cpu, f"scaling_{name}")) for name in ("governor", "min_freq", "cur_freq")],
                             ["performance", "1600000", "2000000"])
            self.assertEqual([read(idle_node(cpu, state, "disable")) for state in ("C2", "C3")], ["0", "1"])
        self.release(held)
        self.assert_put_back()

    def test_an_idle_limit_stops_deeper_entries_on_its_cpus_only(self):
        held = self.hold("idle-limit=C1@0-2")
        before = idle_counters("usage")
        time.sleep(1)
        wait_until(lambda: all(idle_counters("usage")[key] > before[key]
                               for key in ((0, "C1"), (1, "C1"), (2, "C1"), (3, "C3"))), "every CPU has slept")
        after = idle_counters("usage")
        self.assertEqual({after[cpu, state] - before[cpu, state] for cpu in (0, 1, 2) for state in ("C2", "C3")}, {0})
        self.release(held)
        self.assert_put_back()

    def test_the_owners_own_settings_come_back(self):
        write(policy(0, "scaling_max_freq"), 2400000)
        write(policy(0, "scaling_min_freq"), 2000000)
        write(idle_node(1, "C2", "disable"), 1)
        write(CPU / "cpu2/online", 0)
        found = settings()
        self.cli("with", "smt=off", "turbo=off", "max-mhz=1600", "min-mhz=1333", "idle-limit=C1", "--", "true")
        self.assert_put_back(found)

    def test_a_value_that_someone_else_writes_is_reported_and_stays(self):
        held = self.hold("governor=powersave")
        write(policy(1, "scaling_governor"), "ondemand")
        self.assertIn("governor was overwritten with 'ondemand'", self.release(held))
        self.assert_put_back({**self.at_start, str(policy(1, "scaling_governor")): "ondemand"})

    def test_a_change_that_fails_takes_the_others_with_it(self):
        result = self.cli("with", "turbo=off", "max-mhz=1600", "min-mhz=2000", "--", "echo", "ran", status=1)
        self.assertIn("above the cap", result.stderr)
        self.assertEqual(result.stdout, "")
        self.assert_put_back()

    def test_an_unknown_value_lists_the_valid_ones(self):
        result = self.cli("with", "turbo=off", "clocksource=sundial", "--", "true", status=2)
        self.assertIn("tsc, hpet, acpi_pm", result.stderr)
        self.assert_put_back()

    def test_the_helper_refuses_bad_requests(self):
        writes = [f"{CPU}/smt/control =forceoff", f"{policy(0, 'scaling_governor')} =../x", f"{CPU}/cpu1/online =0",
                  f"{policy(0, 'scaling_max_freq')} =nan", "/proc/sys/kernel/hostname =x",
                  f"{CPU}/cpufreq/ondemand/../../../../../../proc/sys/kernel/hostname "]
        bad = ["", "set turbo=off", *(f"write 1 knob\t{each} false" for each in writes)]
        result = run(HELPER, input="".join(f"{line}\n" for line in ["acquire", *bad, "journalled"]))
        _greeting, acquired, *refusals, journalled = result.stdout.splitlines()
        self.assertEqual([reply.split()[0] for reply in refusals], ["usage"] * len(bad))
        self.assertEqual((acquired, journalled, result.returncode), ("ok", "ok", 0))
        self.assert_put_back()
