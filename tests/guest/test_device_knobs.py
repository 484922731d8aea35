"""The devices' knobs on real drivers: each changes its own device, and every node is back afterwards."""

import re
from pathlib import Path

from devices import (ASPM_POLICY, AUDIO_TIMEOUT, BLOCKER_KNOB, CAMERA, CARD_READER, NETWORK_CARD, SATA_CONTROLLER, SMBUS,
                     DeviceTest, Killed, is_suspended, usb_device)
from guest import read, run, wait_until

USB, PCI, SATA = f"{BLOCKER_KNOB}=on", "runtime-pm:8086:2930=on", "sata-link:8086:2922:1=on"
AUDIO, POLICY, LINK = "audio-power-save=on", "aspm-powersave=on", "link-l1:8086:10d3=on"


def link_control():
    """From the card's own register, and not from the kernel's memory of it."""
    return re.search(r"LnkCtl:\s+ASPM ([^;]+);", run("lspci", "-vv", "-s", NETWORK_CARD.name).stdout)[1]


class Each(DeviceTest):
    def test_usb_pci_and_sata_change_their_own_nodes_alone(self):
        reader = usb_device(CARD_READER).resolve()
        (port,) = SATA_CONTROLLER.resolve().glob("ata1/host*/scsi_host/*/link_power_management_policy")
        held = self.hold(USB, PCI, SATA)
        self.assertEqual(self.changed_nodes(), {f"{reader}/power/control": "auto", f"{SMBUS.resolve()}/power/control": "auto",
                                                str(port): "med_power_with_dipm"})
        wait_until(lambda: is_suspended(reader), "the card reader is suspended")
        self.release(held)
        self.assert_put_back()
        self.assertFalse(is_suspended(reader))

    def test_audio_gives_the_codec_its_own_setting_back(self):
        (codec,) = Path("/sys/bus/hdaudio/devices").iterdir()
        (codec / "power/control").write_text("auto")  # Writing 0 to the module's parameter turns this to `on`.
        found = self.device_settings()
        held = self.hold(AUDIO)
        self.assertEqual((read(AUDIO_TIMEOUT), read(codec / "power/autosuspend_delay_ms")), ("1", "1000"))
        self.release(held)
        self.assertEqual(self.device_settings(), found)

    def test_a_link_that_the_firmware_left_off_is_not_barred_by_the_undo(self):
        self.assertIn("did not take", self.cli("with", LINK, "--", "true", status=1).stderr)
        self.assert_put_back()
        held = self.hold(POLICY)
        self.assertEqual(link_control(), "L0s L1 Enabled")
        self.release(held)
        self.assertEqual(link_control(), "Disabled")
        self.assert_put_back()

    def test_a_bar_on_a_link_is_lifted_and_set_again(self):
        ASPM_POLICY.write_text("powersave")
        (NETWORK_CARD / "link/l1_aspm").write_text("0")
        barred = self.device_settings()
        held = self.hold(LINK)
        self.assertEqual(link_control(), "L0s L1 Enabled")
        self.release(held)
        self.assertEqual((link_control(), self.device_settings()), ("L0s Enabled", barred))
        (NETWORK_CARD / "link/l1_aspm").write_text("1")


class AllAtOnce(Killed, DeviceTest):
    def start_changes(self):
        held = self.hold(USB, f"usb-autosuspend:{CAMERA}=on", PCI, SATA, AUDIO, POLICY)
        self.assertGreaterEqual(len(self.changed_nodes()), 6)
        return held
