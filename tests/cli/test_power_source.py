"""The charger and the battery in info, captures and pastes."""

import glob

from support import CliTest

SUPPLIES = "/sys/class/power_supply"
GOVERNOR = "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor:powersave\n"


class PowerSource(CliTest):
    def supply_in(self, *lines):
        paste = self.write("paste.txt", GOVERNOR + "".join(f"{SUPPLIES}/{line}\n" for line in lines))
        supply = self.json_of("info", "--machine", paste)["power_supply"]
        return supply["source"], supply["charger_watts"], supply["battery_watts"]

    def test_this_machine_has_a_source_only_if_it_lists_a_supply(self):
        done = self.cli("info")
        source = self.json_of("info")["power_supply"]["source"]
        self.assertIn(source, ("mains", "battery", "unknown") if glob.glob(SUPPLIES + "/*") else ("unknown",))
        self.assertNotIn("power_supply", done.stdout + done.stderr)

    def test_the_laptop_and_its_capture_show_the_charger(self):
        self.cli("capture", "--demo", "laptop", "-o", "laptop.txt")
        for machine in (("--demo", "laptop"), ("--machine", "laptop.txt")):
            self.assertRegex(self.cli("info", *machine).stdout, "Power source:? +plugged in, to a charger of 90 W")

    def test_a_pasted_listing(self):
        port = "ucsi-source-psy-USBC000:002"
        charger = (f"{port}/online:1", f"{port}/voltage_now:20000000", f"{port}/current_now:3000000")
        battery = ("BAT1/status:Discharging", "BAT1/current_now:-1000000", "BAT1/voltage_now:15500000")
        self.assertEqual(self.supply_in("ACAD/online:1", *charger), ("mains", 60, None))
        self.assertEqual(self.supply_in("ACAD/online:0", "hidpp_battery_0/online:1", *battery), ("battery", None, 15.5))
        self.assertEqual(self.supply_in("hidpp_battery_0/status:Discharging"), ("unknown", None, None))
