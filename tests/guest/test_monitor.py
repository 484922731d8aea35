"""Watching, against the kernel's own counters."""

import os
import time

from guest import CPU, CPUS, IDLE_STATES, GuestTest, as_user, idle_counters, idle_node, policy, read, wait_until, write


class Readings(GuestTest):
    def test_residency_agrees_with_the_kernel(self):
        for cpu, deepest in ((0, "C1"), (1, "C2")):
            for state in IDLE_STATES[IDLE_STATES.index(deepest) + 1:]:
                write(idle_node(cpu, state, "disable"), 1)
        next_sample = self.watch(0.5, **as_user("nobody"))
        next_sample()
        before_us, start_s = idle_counters("time"), time.time()
        time.sleep(6)
        after_us, end_s = idle_counters("time"), time.time()

        watched_pct = dict.fromkeys(before_us, 0.0)
        sample = {"time": 0}
        while sample["time"] < end_s:
            sample = next_sample()
            overlap_s = max(min(sample["time"], end_s) - max(sample["time"] - sample["interval"], start_s), 0)
            for cpu in sample["cpus"]:
                for state, share_pct in cpu["idle_pct"].items():
                    watched_pct[cpu["cpu"], state] += share_pct * overlap_s / (end_s - start_s)
        for key, share_pct in watched_pct.items():
            kernel_pct = (after_us[key] - before_us[key]) / 1e4 / (end_s - start_s)
            self.assertAlmostEqual(share_pct, kernel_pct, delta=10, msg=key)
        self.assertEqual([max(IDLE_STATES, key=lambda state, cpu=cpu: watched_pct[cpu, state]) for cpu in (0, 1, 2)],
                         ["C1", "C2", "C3"])

    def test_requested_clock_is_the_kernels_and_is_no_measurement(self):
        levels_khz = read(policy(0, "scaling_available_frequencies")).split()[2::3]
        for cpu in CPUS:
            write(policy(cpu, "scaling_governor"), "userspace")
            write(policy(cpu, "scaling_setspeed"), levels_khz[cpu])
        cpus = self.cli_json("watch", "--count", "1", "--interval", "0.1")["cpus"]
        self.assertEqual([cpu["requested_mhz"] for cpu in cpus], [int(levels_khz[cpu]) / 1000 for cpu in CPUS])
        self.assertEqual([cpu["requested_mhz"] for cpu in cpus],
                         [int(read(policy(cpu, "scaling_cur_freq"))) / 1000 for cpu in CPUS])
        self.assertEqual({cpu["frequency_source"] for cpu in cpus}, {"probe"})

    def test_watch_carries_on_through_hotplug_and_smt_switching(self):
        next_sample = self.watch(0.2)

        def reads_all_of(online):
            cpus = next_sample()["cpus"]
            return [cpu["cpu"] for cpu in cpus] == online and all(
                cpu["requested_mhz"] and cpu["busy_mhz"] and sum((cpu["idle_pct"] or {}).values()) > 0 for cpu in cpus)

        self.assertEqual([cpu["cpu"] for cpu in next_sample()["cpus"]], CPUS)
        for node, value, online in (("cpu2/online", 0, [0, 1, 3]), ("cpu2/online", 1, CPUS),
                                    ("smt/control", "off", [0, 2]), ("smt/control", "on", CPUS)):
            write(CPU / node, value)
            wait_until(lambda online=online: reads_all_of(online), f"watch reads CPUs {online}")

    def test_an_msr_device_that_reads_zeros_is_passed_over(self):
        aperf = 0xE8
        with open("/dev/cpu/0/msr", "rb", buffering=0) as device:
            self.assertEqual(os.pread(device.fileno(), 8, aperf), bytes(8))
        usable = {source["name"]: source["usable"] for source in self.cli_json("info")["sources"]}
        self.assertEqual((usable["msr"], usable["probe"]), (False, True))
        self.assertIn("msr cannot be used", self.cli("watch", "--source", "msr", "--count", "1", status=1).stderr)

    def test_a_capture_reads_back_to_the_same_info(self):
        self.cli("capture", "-o", "/run/guest.tree")
        live, captured = self.cli_json("info"), self.cli_json("info", "--machine", "/run/guest.tree")
        self.assertEqual(captured, live)
