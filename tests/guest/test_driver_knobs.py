"""Each knob under the real drivers: it changes the files and the CPU's registers, and both go back."""

import itertools
import os
import re
import signal
import time

from guest import (BOOT, CLOCKSOURCE, CPU, CPUS, IDLE_STATES, KNOB_DRIVER, POWERCAP, GuestTest, idle_counters,
                   idle_node, living_helpers, policy, read, read_if_there, read_msr, run, settings, wait_until, write)

AMD = BOOT == "amd"
EPP = "energy_performance_preference"
ZONE = POWERCAP / "intel-rapl:0"
BASE_MHZ = 3600  # Of CPU 0, and the rate of its MPERF.
MPERF, APERF, POWER_LIMIT, HWP_REQUEST, AMD_HWCR, AMD_CPPC_REQUEST = 0xE7, 0xE8, 0x610, 0x774, 0xC0010015, 0xC00102B3
SHALLOW = IDLE_STATES[1]

CHANGES = {"smt": "off", "turbo": "off", "governor": "performance", "epp": "power", "max-mhz": "2400",
           "min-mhz": "2000", "idle-limit": SHALLOW, "clocksource": "acpi_pm",
           **({} if AMD else {"power-limit": "10"})}
# The performance governor fixes the EPP.
TOGETHER = [f"{knob}={value}" for knob, value in CHANGES.items() if knob != "governor"]


def request(cpu):
    """The register in which the driver asks for a range of performance and an EPP."""
    value = read_msr(cpu, AMD_CPPC_REQUEST if AMD else HWP_REQUEST)
    low, high = value & 0xFF, value >> 8 & 0xFF
    return {"min": high if AMD else low, "max": low if AMD else high, "epp": value >> 24 & 0xFF}


def registers():
    online = [cpu for cpu in CPUS if read_if_there(CPU / f"cpu{cpu}/online") != "0"]
    return {"requests": {cpu: request(cpu) for cpu in online},
            "other": [read_msr(cpu, AMD_HWCR if AMD else POWER_LIMIT) for cpu in online]}


def busy_mhz():
    """Of CPU 0, from its own counters while this process spins on it."""
    os.sched_setaffinity(0, {0})
    aperf, mperf, end = read_msr(0, APERF), read_msr(0, MPERF), time.monotonic() + 0.2
    while time.monotonic() < end:
        pass
    mhz = BASE_MHZ * (read_msr(0, APERF) - aperf) / (read_msr(0, MPERF) - mperf)
    os.sched_setaffinity(0, CPUS)
    return mhz


def read_back(knob):
    """Whether the kernel's files show the knob's value in CHANGES."""
    return {
        "smt": lambda: read(CPU / "smt/active") == "0",
        "turbo": lambda: read(CPU / "cpufreq/boost") == "0" if AMD else read(CPU / "intel_pstate/no_turbo") == "1",
        "governor": lambda: read(policy(2, "scaling_governor")) == "performance",
        "epp": lambda: read(policy(2, EPP)) == "power",
        "max-mhz": lambda: read(policy(2, "scaling_max_freq")) == "2400000",
        "min-mhz": lambda: read(policy(2, "scaling_min_freq")) == "2000000",
        "idle-limit": lambda: read(idle_node(2, IDLE_STATES[-1], "disable")) == "1",
        "clocksource": lambda: read(CLOCKSOURCE) == "acpi_pm",
        "power-limit": lambda: read(ZONE / "constraint_0_power_limit_uw") == "10000000",
    }[knob]()


class DriverTest(GuestTest):
    def start_helper(self):
        """Returns a function that gives knob_driver.cpp one line, and returns its answer."""
        driver = self.start(KNOB_DRIVER)

        def ask(line):
            print(line, file=driver.stdin, flush=True)
            return self.line_from(driver).strip()
        return ask

    def done(self, reply):
        self.assertEqual(reply, "ok")


class OneKnob(DriverTest):
    def test_the_knobs_offered_are_those_tested_here(self):
        self.assertEqual(set(self.cpu_knobs()), set(CHANGES))

    def assert_effect(self, knob, before):
        if knob == "smt":
            self.assertRaises(OSError, os.sched_setaffinity, 0, {1})
        elif knob == "turbo":
            self.assertLess(busy_mhz(), 1.02 * BASE_MHZ)
        elif knob == "governor":
            self.assertEqual(request(0)["epp"], 0)
        elif knob == "epp":
            self.assertEqual(request(0)["epp"], 255)
        elif knob == "max-mhz":
            self.assertAlmostEqual(busy_mhz(), 2400, delta=120)
        elif knob == "min-mhz":
            self.assertGreater(request(0)["min"], 2 * before["requests"][0]["min"])
        elif knob == "idle-limit":
            start = idle_counters("usage")
            wait_until(lambda: idle_counters("usage")[2, SHALLOW] > start[2, SHALLOW] + 5, "CPU 2 has slept")
            end = idle_counters("usage")
            self.assertEqual({end[key] - start[key] for key in start if key[1] in IDLE_STATES[2:]}, {0})
        elif knob == "clocksource":
            self.assertEqual(re.findall(r"Switched to clocksource (\w+)", run("dmesg").stdout)[-1], "acpi_pm")
        else:
            self.assertEqual(read_msr(0, POWER_LIMIT) & 0xFFFF, 0x8000 | 10 * 8)  # Enabled, in eighths of a watt.
            wait_until(lambda: busy_mhz() < BASE_MHZ, "the power limit has lowered the clock")

    def test_each_takes_effect_in_the_cpu_and_goes_back(self):
        ask = self.start_helper()
        before = registers()
        for knob, value in CHANGES.items():
            with self.subTest(knob):
                wait_until(lambda: busy_mhz() > 1.1 * BASE_MHZ, "the CPU is in turbo")
                self.done(ask(f"set {knob}={value}"))
                try:
                    self.assertTrue(read_back(knob))
                    self.assert_effect(knob, before)
                finally:
                    self.done(ask("revert"))
                self.assert_put_back()
                self.assertEqual(registers(), before)

    if AMD:
        def test_turbo_on_lifts_each_policys_own_switch(self):
            for cpu in CPUS:
                write(policy(cpu, "boost"), 0)
            found = settings()
            held = self.hold("turbo=on")
            self.assertEqual({read(policy(cpu, "boost")) for cpu in CPUS}, {"1"})
            self.assertGreater(busy_mhz(), 1.1 * BASE_MHZ)
            self.release(held)
            self.assert_put_back(found)
            self.assertLess(busy_mhz(), 1.02 * BASE_MHZ)
    else:
        def test_a_power_limit_that_is_switched_off_is_refused(self):
            write(ZONE / "enabled", 0)
            found = settings()
            self.assertIn("switched off", self.cli("with", "power-limit=10", "--", "true", status=1).stderr)
            self.assert_put_back(found)


class SeveralKnobs(DriverTest):
    def test_each_pair_holds_together_and_goes_back(self):
        ask = self.start_helper()
        before = registers()
        # The later knob first, so that the earlier one has to be made underneath it.
        for later, earlier in itertools.combinations(reversed(CHANGES), 2):
            with self.subTest(f"{later} and {earlier}"):
                replies = [ask(f"set {knob}={CHANGES[knob]}") for knob in (later, earlier)]
                holding = read_back(later), read_back(earlier)
                self.done(ask("revert"))
                self.assertEqual(replies, ["ok"] * 2)
                self.assertEqual(holding, ((later, earlier) != ("epp", "governor"), True))
                self.assert_put_back()
                self.assertEqual(registers(), before)

    def test_an_epp_goes_back_under_someone_elses_performance_governor(self):
        held = self.hold("epp=power@2")
        # CPU 0 shows what the driver does by itself: amd-pstate forgets the EPP, and intel_pstate brings it back.
        for cpu in (0, 2):
            write(policy(cpu, "scaling_governor"), "performance")
        self.release(held)
        self.assertEqual(read(policy(2, "scaling_governor")), "performance")
        for cpu in (0, 2):
            write(policy(cpu, "scaling_governor"), "powersave")
        self.assertEqual(read(policy(2, EPP)), read(policy(0, EPP)))

    def set_unusual_values(self):
        """Different ones for each CPU, also on CPU 1, which goes offline without SMT."""
        write(policy(1, EPP), "power")
        write(policy(3, EPP), "balance_power")
        write(policy(2, "scaling_governor"), "performance")
        write(policy(1, "scaling_max_freq"), 3000000)
        write(policy(1, "scaling_min_freq"), 1500000)
        write(policy(0, "scaling_max_freq"), 4000000)
        write(idle_node(1, IDLE_STATES[-1], "disable"), 1)
        write(CPU / "cpu1/power/pm_qos_resume_latency_us", 500)
        if AMD:
            write(policy(3, "boost"), 0)
        else:
            write(CPU / "cpu1/power/energy_perf_bias", 15)
            write(ZONE / "constraint_0_power_limit_uw", 50000000)
        return settings(), registers()

    def test_unusual_values_come_back_after_each_knob(self):
        found, before = self.set_unusual_values()
        ask = self.start_helper()
        for knob, value in [*CHANGES.items(), ("turbo", "on"), ("governor", "powersave")]:
            with self.subTest(f"{knob}={value}"):
                self.done(ask(f"set {knob}={value}{'@0-1' if knob == 'epp' else ''}"))
                self.done(ask("revert"))
                self.assert_put_back(found)
                self.assertEqual(registers(), before)

    def test_unusual_values_come_back_after_all_knobs_and_after_kill_9(self):
        found, before = self.set_unusual_values()
        for killed in ("nothing", "the front end", "both"):
            with self.subTest(killed=killed):
                held = self.hold("governor=powersave", *TOGETHER)
                self.assertEqual([knob for knob in CHANGES if not read_back(knob)], ["governor"])
                if killed == "nothing":
                    self.release(held)
                else:
                    held.send_signal(signal.SIGSTOP)  # Or it would start another helper.
                    for helper in living_helpers() if killed == "both" else []:
                        os.kill(helper, signal.SIGKILL)
                    os.killpg(held.pid, signal.SIGKILL)
                wait_until(lambda: not living_helpers(), "the helper has ended")
                if killed == "both":
                    self.assertNotEqual(settings(), found)
                    self.cli("restore")
                self.assert_put_back(found)
                self.assertEqual(registers(), before)
