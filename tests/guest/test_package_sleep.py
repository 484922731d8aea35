"""A real USB device holds the package in PC3, beside others that do no harm."""

import sys
from pathlib import Path

from devices import (AUDIO_TIMEOUT, BLOCKER_KNOB, CAMERA, CARD_READER, KEYBOARD, PCI, SMBUS, STICK, DeviceTest,
                     Killed, is_suspended, usb_device)
from guest import CLI, as_user, read, run, wait_until
from package_sleep import ALARMS, SleepTest, causes_in, column_of, deepest_in, turbostat_output, turbostat_summary
from planted import eventually

SEARCH = ("tune", "--goal", "idle", "--settle", "0.5", "-o", "/run/idle.tscope", "--force")


class Model(SleepTest, DeviceTest):
    def test_the_tools_see_the_package_sink_once_the_card_reader_is_suspended(self):
        self.suspend(usb_device(CAMERA))
        held_watts = self.assert_tools_see("PC3")
        self.suspend(usb_device(CARD_READER))
        self.assertLess(self.assert_tools_see("PC10"), held_watts)

    def test_the_package_stops_at_the_limit_that_turbostat_decodes(self):
        def look(name):
            output = turbostat_output()
            self.assertIn(f"({name})", output)
            self.assertGreater(turbostat_summary(output)[column_of(name.upper())], 80, output)

        self.suspend(usb_device(CARD_READER))
        self.addCleanup(run, "wrmsr", "0xe2", "8")
        for value, name in ((2, "pc3"), (3, "pc6"), (4, "pc7"), (6, "pc8"), (7, "pc9")):
            run("wrmsr", "0xe2", str(value))
            eventually(lambda: look(name))


class InTheWay(SleepTest, DeviceTest):
    def test_our_shares_are_turbostats(self):
        self.assert_shares_agree_with_turbostat("PC3")

    def test_a_device_is_likely_and_no_more(self):
        def look():
            answer = self.explain_idle()
            self.assertEqual((answer["sleep"]["state"], deepest_in(answer), set(causes_in(answer))),
                             ("shallow", "PC3", {"device"}), answer)
            self.assertTrue(all(finding["likely"] for finding in answer["findings"]), answer)
            self.assertEqual(answer["states"]["package-limit"], "ruled-out")
            self.assertIn(f"{BLOCKER_KNOB}=on", [suspect["try"] for suspect in answer["sleep"]["suspects"]])

        eventually(look)
        self.assert_put_back()

    def test_pastes(self):
        for answer in self.assert_pastes_say("shallow", "PC3"):
            self.assertEqual(causes_in(answer)[0], "device", answer)


class NothingInTheWay(SleepTest, DeviceTest):
    """The other devices still have their power saving off, which is no reason for an alarm."""

    def setUp(self):
        super().setUp()
        self.suspend(usb_device(CARD_READER))

    def test_our_shares_are_turbostats(self):
        self.assert_shares_agree_with_turbostat("PC10")

    def test_no_alarm(self):
        def look():
            answer = self.explain_idle()
            self.assertEqual((answer["sleep"]["state"], deepest_in(answer), answer["sleep"]["suspects"]),
                             ("normal", "PC10", []), answer)
            self.assertFalse(ALARMS & set(causes_in(answer)), answer)

        eventually(look)

    def test_pastes(self):
        for answer in self.assert_pastes_say("normal", "PC10"):
            self.assertFalse(ALARMS & set(causes_in(answer)), answer)

    def test_the_search_claims_nothing(self):
        found = eventually(lambda: self.cli_json(*SEARCH, "--duration", "2"), attempts=2)
        self.assertIsNone(found["winner"], found)


class Looking(SleepTest, DeviceTest):
    def test_wakes_no_device(self):
        def active_ms():
            return {device: read(device / "power/runtime_active_time") for device in sleepers}

        AUDIO_TIMEOUT.write_text("1")
        for device in PCI.iterdir():
            (device / "power/control").write_text("auto")
        # The card reader stays in the way, so that the answer has to name suspects.
        sleepers = [usb_device(CAMERA), usb_device(KEYBOARD), SMBUS, *Path("/sys/bus/hdaudio/devices").iterdir()]
        for device in sleepers:
            self.suspend(device)
        before = active_ms()
        self.explain_idle()
        self.explain_idle(**as_user("nobody"))
        self.assertEqual(active_ms(), before)

        # A tool that does wake a device shows in these counts.
        camera = sleepers[0]
        Path(f"/dev/bus/usb/{int(read(camera / 'busnum')):03}/{int(read(camera / 'devnum')):03}").read_bytes()
        self.assertNotEqual(active_ms()[camera], before[camera])


class Search(Killed, DeviceTest):
    def start_changes(self):
        def start():
            search = self.start(CLI, *SEARCH, "--duration", "4")
            # Looking more often would keep the guest from being idle.
            wait_until(lambda: search.poll() is not None or is_suspended(reader), "the changes are in force", every_s=1)
            if search.poll() is not None:
                self.fail(search.communicate())
            return search

        reader = usb_device(CARD_READER)
        return eventually(start)

    def test_finds_the_card_reader_alone(self):
        def search():
            found = self.cli_json(*SEARCH, "--duration", "2")
            self.assertIsNotNone(found["winner"], found)
            return found

        suspended_ms = {identity: read(usb_device(identity) / "power/runtime_suspended_time") for identity in (KEYBOARD, STICK)}
        found = eventually(search, attempts=2)  # A stalled host may leave it without an answer, but not with a wrong one.
        self.assertEqual(found["winner"]["settings"], {BLOCKER_KNOB: "on"})
        verdicts = {candidate["knob"]: candidate["verdict"] for candidate in found["candidates"]}
        self.assertEqual(verdicts[f"usb-autosuspend:{CAMERA}"], "no-gain", verdicts)
        for identity, before in suspended_ms.items():
            self.assertEqual(read(usb_device(identity) / "power/runtime_suspended_time"), before)
        confirmed = found["confirmation"]
        self.assertEqual((confirmed["deepest_before"], confirmed["deepest_after"]), ("PC3", "PC10"))
        watts = confirmed["watts"]
        print(f"{watts['difference']:.2f} ± {watts['margin']:.2f} W ... ", end="", file=sys.stderr)
        # In silicon.c, PC3 draws 1.5 W more than PC10.
        self.assertAlmostEqual(abs(watts["difference"]), 1.5, delta=watts["margin"] + 0.25)
        self.assert_put_back()
