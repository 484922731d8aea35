"""Under the real drivers, dips in the middle of a long recording are found with their causes and times."""

import os
import time

from causes import CauseTest
from guest import CLI, PATIENCE_S, POWERCAP, policy, read

RECORDING = "/run/episodes.tscope"
TEMPERATURE_TARGET = 0x1A2


def set_cap(khz):
    for cpu in (2, 3):
        policy(cpu, "scaling_max_freq").write_text(khz)


def set_temperature_target(value):
    """Without wrmsr, since a program that starts in the guest is a load of its own."""
    with open("/dev/cpu/0/msr", "wb", buffering=0) as device:
        os.pwrite(device.fileno(), value.to_bytes(8, "little"), TEMPERATURE_TARGET)


class Episodes(CauseTest):
    def record(self, seconds):
        self.load(2)
        return self.start(CLI, "record", "--force", "--count", str(seconds), "-o", RECORDING)

    def faults_in(self, recorder):
        self.assertEqual(recorder.wait(PATIENCE_S), 0)
        explanation = self.cli_json("explain", RECORDING)
        return [episode for episode in explanation["episodes"] if episode["health"] == "held-back"], explanation

    def test_a_cap_heat_and_the_power_limit_in_two_minutes(self):
        power_limit = POWERCAP / "intel-rapl:0/constraint_0_power_limit_uw"
        self.addCleanup(set_temperature_target, 0x640000)
        plan = [("frequency-cap", 30.3, 4, set_cap, "1200000", read(policy(2, "scaling_max_freq"))),
                ("thermal", 55.6, 7, set_temperature_target, 0x3C640000, 0x640000),  # It throttles at 40 °C.
                ("power-limit", 90.5, 10, power_limit.write_text, "12000000", read(power_limit))]
        recorder = self.record(120)
        began = time.time()
        planted = []
        for cause, start_s, seconds, change, fault, healthy in plan:
            time.sleep(began + start_s - time.time())
            change(fault)
            start = time.time()
            time.sleep(seconds)
            change(healthy)
            planted.append((cause, start, time.time()))

        faults, explanation = self.faults_in(recorder)
        self.assertEqual([fault["cause"] for fault in faults], [cause for cause, _, _ in planted], explanation)
        for fault, (cause, start, end) in zip(faults, planted):
            print(f"\n{cause}: {fault['busy_mhz']} MHz, start {fault['start'] - start:+.2f} s, end {fault['end'] - end:+.2f} s")
            self.assertAlmostEqual(fault["start"], start, delta=1, msg=cause)
            self.assertAlmostEqual(fault["end"], end, delta=1, msg=cause)
        self.assertAlmostEqual(faults[0]["busy_mhz"], 1200, delta=25)
        found = {check["cause"] for check in explanation["checks"] if check["state"] == "found"}
        self.assertLessEqual({cause for cause, _, _ in planted}, found)

    def test_a_steady_load_has_no_fault(self):
        faults, explanation = self.faults_in(self.record(45))
        self.assertEqual(faults, [], explanation)
        self.assertEqual(explanation["health"], "healthy", explanation)
