"""The check-up under the real drivers: it finds the modelled clocks and a planted cap, and its own caps are undone."""

import json
import os
import signal
import tempfile

from guest import BOOT, CLI, CPUS, PATIENCE_S, GuestTest, as_user, policy, read, settings, wait_until, write

# The model's turbo limits of the fastest kind, for as many cores as the guest has.
LADDER_MHZ = {"intel": [4500, 4400], "hybrid": [4900], "amd": [4500, 4425]}[BOOT]
# Under half the smallest step, so that no step can pass for its neighbour.
CLOCK_ERROR_MHZ = 35
# The emulated Ryzen is no model that AMD has rated.
RATING = ("--rated-mhz", "4500") if BOOT == "amd" else ()


def by_name(checkup):
    return {part["part"]: part for part in checkup["parts"]}


def caps_khz():
    return [int(read(policy(cpu, "scaling_max_freq"))) for cpu in CPUS]


class Checkup(GuestTest):
    def arguments(self, parts):
        folder = self.enterContext(tempfile.TemporaryDirectory(dir="/run"))
        os.chmod(folder, 0o777)
        return "checkup", "--only", parts, *RATING, "-o", f"{folder}/checkup.tscope"

    def checkup(self, parts, *more, **options):
        return by_name(self.cli_json(*self.arguments(parts), *more, **options))

    def test_one_core_of_a_healthy_guest_reaches_its_rating(self):
        part = self.checkup("one-core")["one-core"]
        self.assertEqual((part["state"], part["grade"]), ("ok", "as expected"), part)
        self.assertEqual(part["figures"]["rated_mhz"], LADDER_MHZ[0], part)
        self.assertAlmostEqual(part["figures"]["mhz"], LADDER_MHZ[0], delta=CLOCK_ERROR_MHZ, msg=part)

    if len(LADDER_MHZ) > 1:
        def test_the_steps_are_those_of_the_modelled_ladder(self):
            part = self.checkup("ladder")["ladder"]
            self.assertEqual([step["cores"] for step in part["figures"]["steps"]], [1, 2], part)
            for step, modelled_mhz in zip(part["figures"]["steps"], LADDER_MHZ):
                self.assertAlmostEqual(step["mhz"], modelled_mhz, delta=CLOCK_ERROR_MHZ, msg=part)
                self.assertEqual(step["expected_mhz"], None if BOOT == "amd" else modelled_mhz, part)
            self.assertEqual(part["state"], "ok", part)

    def test_a_planted_cap_needs_attention_and_is_named(self):
        for cpu in CPUS:
            write(policy(cpu, "scaling_max_freq"), 2000000)
        found = settings()
        for name, part in self.checkup("one-core,all-cores,sustained", "--sustain", "3").items():
            self.assertEqual(part["state"], "attention", part)
            self.assertIn("capped at 2000 MHz", part["summary"], name)
            self.assertAlmostEqual(part["figures"]["mhz"], 2000, delta=100, msg=part)
        self.assert_put_back(found)

    def test_the_efficiency_curve_runs_and_leaves_nothing_changed(self):
        part = self.checkup("efficiency")["efficiency"]
        self.assert_put_back()
        caps = part["figures"]["caps"]
        self.assertEqual((part["state"], len(caps)), ("ok", 6), part)
        for cap in caps:
            # The drivers round a cap to a level of their own.
            self.assertAlmostEqual(cap["mhz"], cap["cap_mhz"], delta=100, msg=caps)
        self.assertLess(caps[0]["watts"], caps[-1]["watts"], caps)

    def test_ctrl_c_in_mid_curve_gives_the_owners_own_cap_back(self):
        write(policy(CPUS[0], "scaling_max_freq"), 4000000)
        found, found_khz = settings(), caps_khz()
        process = self.start(CLI, *self.arguments("one-core,efficiency"), "--format", "json")
        wait_until(lambda: caps_khz() != found_khz or process.poll() is not None, "the curve has set a cap")
        os.killpg(process.pid, signal.SIGINT)
        printed, told = process.communicate(timeout=PATIENCE_S)
        self.assertEqual((process.returncode, "stopped; saved" in told), (1, True), told)
        self.assert_put_back(found)
        parts = by_name(json.loads(printed))
        self.assertIsNotNone(parts["one-core"]["figures"]["mhz"], parts)
        self.assertEqual(parts["efficiency"]["state"], "not-run", parts)

    def test_without_privilege_the_curve_says_why_it_did_not_run(self):
        part = self.checkup("efficiency", **as_user("nobody"))["efficiency"]
        self.assertEqual(part["state"], "not-run", part)
        self.assertIn("needs privilege", part["summary"])
        self.assert_put_back()
