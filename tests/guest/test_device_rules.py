"""The real udev and TLP apply what `keep` prints for devices."""

import os
from pathlib import Path

from devices import (CAMERA, CARD_READER, KEYBOARD, STICK, USB as USB_DEVICES, DeviceTest, await_devices,
                     is_suspended, usb_device)
from guest import read, run, unpack, wait_until
from test_device_knobs import AUDIO, PCI, POLICY, SATA, USB

XHCI = Path("/sys/bus/pci/drivers/xhci_hcd")
FRONT, REAR = "0000:00:10.0", "0000:00:11.0"
os.environ["SYSTEMD_IGNORE_CHROOT"] = "1"  # The guest's root is one, where udevadm would do nothing.


class KeptTest(DeviceTest):
    def install(self, changes, kind):
        """Returns the nodes that the changes set under `with`."""
        held = self.hold(*changes)
        wanted = self.changed_nodes()
        self.release(held)
        self.assertGreaterEqual(len(wanted), len(changes))
        kept = self.cli_json("keep", *changes, "--as", kind)
        path = Path(kept["path"])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(kept["text"])
        self.addCleanup(path.unlink)
        return wanted

    def succeed(self, *command):
        done = run(*command)
        self.assertEqual(done.returncode, 0, done.stderr)


class Udev(KeptTest):
    def start_udev(self):
        unpack("udev")
        # Debian's own rules would load drivers and set other devices, which could pass for the work of ours.
        for rules in Path("/lib/udev/rules.d").iterdir():
            rules.unlink()
        daemon = self.start("/lib/systemd/systemd-udevd", "--children-max=2")
        wait_until(lambda: daemon.poll() is not None or run("udevadm", "control", "--ping").returncode == 0, "udev answers")
        self.assertIsNone(daemon.poll())

    def bind_controllers(self, *order):
        """A bus gets the lowest free number, so the order decides what the devices are called."""
        for controller in order:
            (XHCI / "unbind").write_text(controller)
        for controller in order:
            (XHCI / "bind").write_text(controller)
        await_devices()

    def test_at_boot_the_rules_set_what_the_knobs_do(self):
        wanted = self.install([USB, PCI, SATA, AUDIO, POLICY], "udev")
        self.start_udev()
        # As systemd-udev-trigger.service does, for the kinds of device that the guest has settings of.
        self.succeed("udevadm", "trigger", "--type=all", "--action=add",
                     *(f"--subsystem-match={kind}" for kind in ("usb", "pci", "scsi_host", "module", "sound")))
        self.succeed("udevadm", "settle", "--timeout=300")
        self.assertEqual(self.changed_nodes(), wanted)

    def test_the_rule_follows_the_device_to_another_bus(self):
        self.install([USB], "udev")
        self.start_udev()
        former_name = usb_device(CARD_READER).name
        self.addCleanup(self.bind_controllers, FRONT, REAR)
        self.bind_controllers(REAR, FRONT)
        wait_until(lambda: is_suspended(usb_device(CARD_READER)), "the card reader is suspended")
        self.succeed("udevadm", "settle", "--timeout=300")
        self.assertEqual(usb_device(KEYBOARD), USB_DEVICES / former_name)
        self.assertEqual([read(usb_device(other) / "power/control") for other in (CAMERA, KEYBOARD, STICK)], ["on"] * 3)


class Tlp(KeptTest):
    def test_it_sets_at_least_what_the_knobs_do(self):
        unpack("tlp")
        unpack("udev")
        wanted = self.install([USB, PCI, SATA, AUDIO, POLICY], "tlp")
        self.addCleanup(run, "rm", "-rf", "/run/tlp")
        self.succeed("tlp", "start")
        # TLP has defaults of its own, which change other devices too.
        self.assertEqual({node: read(Path(node)) for node in wanted}, wanted)
