"""The devices of `run-in-guest --devices`, and what the tests of them share."""

import os
import signal
from pathlib import Path

from guest import JOURNAL, PATIENCE_S, GuestTest, living_helpers, read, read_if_there, wait_until

USB = Path("/sys/bus/usb/devices")
PCI = Path("/sys/bus/pci/devices")
AUDIO_TIMEOUT = Path("/sys/module/snd_hda_intel/parameters/power_save")
ASPM_POLICY = Path("/sys/module/pcie_aspm/parameters/policy")
SATA_POLICY = "link_power_management_policy"

# The first holds the package up. The second is of the safe class too, and the others are not.
CARD_READER, CAMERA, KEYBOARD, STICK = "08e6:4433", "46f4:0004", "0627:0001", "46f4:0001"
BLOCKER_KNOB = f"usb-autosuspend:{CARD_READER}"
NETWORK_CARD, SATA_CONTROLLER, SMBUS = PCI / "0000:01:00.0", PCI / "0000:00:1f.2", PCI / "0000:00:1f.3"


def usb_device(identity):
    """Its folder, whose name changes with the bus and the port, or None."""
    return next((folder for folder in USB.iterdir() if read_if_there(folder / "power/control") and
                 f"{read_if_there(folder / 'idVendor')}:{read_if_there(folder / 'idProduct')}" == identity), None)


def is_suspended(device):
    return read(device / "power/runtime_status") == "suspended"


def await_devices():
    wait_until(lambda: all(map(usb_device, (CARD_READER, CAMERA, KEYBOARD, STICK))) and
               all(Path("/sys/block", disk).exists() for disk in ("sda", "sdb", "nvme0n1")), "the devices are there")


def device_nodes():
    """Every power setting of every device, whether or not a knob should touch it."""
    nodes = [AUDIO_TIMEOUT, ASPM_POLICY]
    for folder, _, names in os.walk("/sys/devices/pci0000:00"):
        if folder.endswith(("/power", "/link")):
            # `level` is an old name of `control`, and `async` is about the order of suspending the whole machine.
            paths = (f"{folder}/{name}" for name in names if name not in ("level", "async"))
            nodes += [Path(path) for path in paths if os.stat(path).st_mode & 0o600 == 0o600]
        elif SATA_POLICY in names:
            nodes.append(Path(folder, SATA_POLICY))
    return nodes


class DeviceTest(GuestTest):
    @classmethod
    def setUpClass(cls):
        await_devices()
        AUDIO_TIMEOUT.write_text("0")  # Debian's kernel has it on, which would leave its knob nothing to do.
        cls.nodes = device_nodes()

    def device_settings(self):
        return {str(path): read_if_there(path) for path in self.nodes}

    def setUp(self):
        super().setUp()
        self.devices_at_start = self.device_settings()
        self.addCleanup(self.reset_devices)

    def reset_devices(self):
        wait_until(lambda: not living_helpers(), "the helper has ended")
        # These two reset other nodes. Writing 0 to a link's own file would bar it for good.
        ASPM_POLICY.write_text("default")
        AUDIO_TIMEOUT.write_text("0")
        for node, value in self.changed_nodes().items():
            if None not in (value, self.devices_at_start[node]):
                Path(node).write_text(self.devices_at_start[node])

    def changed_nodes(self):
        return {node: value for node, value in self.device_settings().items() if value != self.devices_at_start[node]}

    def assert_put_back(self, found=None):
        self.assertEqual(self.changed_nodes(), {})
        super().assert_put_back(found)

    def suspend(self, device):
        (device / "power/control").write_text("auto")
        wait_until(lambda: is_suspended(device), f"{device} is suspended")


class Killed:
    """Three ways to end with `kill -9`, for a DeviceTest whose start_changes() returns a program with changes in force."""

    def test_kill_9_of_the_program(self):
        os.killpg(self.start_changes().pid, signal.SIGKILL)
        wait_until(lambda: not living_helpers(), "the helper has ended")
        self.assert_put_back()

    def test_kill_9_of_the_helper(self):
        program = self.start_changes()
        os.kill(living_helpers()[0], signal.SIGKILL)
        self.assertEqual(program.wait(PATIENCE_S), 1)
        self.assert_put_back()

    def test_kill_9_of_both_then_restore(self):
        program = self.start_changes()
        helper = living_helpers()[0]
        os.kill(helper, signal.SIGSTOP)  # So that neither has time to act on the other's end.
        program.kill()
        program.wait(PATIENCE_S)
        os.kill(helper, signal.SIGKILL)
        wait_until(lambda: not living_helpers(), "the helper has ended")
        self.assertTrue(self.changed_nodes() and JOURNAL.exists())
        self.cli("restore")
        self.assert_put_back()
