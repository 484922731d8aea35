"""The unit that keep prints, before systemd's own checker and on a scratch copy of sysfs."""

import re
import shlex
import shutil
import subprocess

from support import PATIENCE_S, SOURCE, CliTest

LAPTOP = SOURCE / "tests/data/keep/made-up-laptop.tree"
UNIT = "turboscope-settings.service"
CHANGES = ("epp=power", "idle-limit=C6S", "platform-profile=performance", "power-limit=30")

# The order that each daemon's own unit asks for, and the target that wants it.
DAEMONS = {
    "power-profiles-daemon.service": ("After=multi-user.target display-manager.target", "graphical.target"),
    "tuned.service": ("After=systemd-sysctl.service network.target dbus.service", "multi-user.target"),
    "tuned-ppd.service": ("Requires=tuned.service\nAfter=tuned.service\nBefore=multi-user.target display-manager.target",
                          "graphical.target"),
    "tlp.service": ("After=multi-user.target NetworkManager.service\nBefore=shutdown.target", "multi-user.target"),
}
TARGETS = {
    "sysinit.target": "DefaultDependencies=no",
    "basic.target": "Requires=sysinit.target\nAfter=sysinit.target",
    "multi-user.target": "Requires=basic.target\nAfter=basic.target",
    "graphical.target": "Requires=multi-user.target\nAfter=multi-user.target",
}


def values_of(unit, key):
    return re.findall(rf"^{key}=(.*)$", unit, re.MULTILINE)


class KeepTest(CliTest):
    def kept(self, kind, *changes):
        return self.json_of("keep", *changes, "--as", kind, "--machine", LAPTOP)["text"]

    def put(self, path, text):
        file = self.folder / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file


class Boot(KeepTest):
    def setUp(self):
        super().setUp()
        if not shutil.which("systemd-analyze"):
            self.skipTest("there is no systemd-analyze")

    def enable(self, name, text):
        file = self.put(f"etc/systemd/system/{name}", text)
        for target in " ".join(values_of(text, "WantedBy")).split():
            (file.parent / f"{target}.wants").mkdir(exist_ok=True)
            (file.parent / f"{target}.wants" / name).symlink_to(f"../{name}")

    def boot(self, unit, daemons, target):
        """What systemd says as it plans a boot to the target, in a root that holds only these units."""
        self.use_new_folder()
        for program in ("bin/sh", "sbin/modprobe"):
            self.put(program, "").chmod(0o755)
        for name, order in TARGETS.items():
            self.enable(name, f"[Unit]\n{order}\n")
        for name in daemons:
            order, wanted_by = DAEMONS[name]
            self.enable(name, f"[Unit]\n{order}\n[Service]\nExecStart=/bin/sh\n[Install]\nWantedBy={wanted_by}\n")
        self.enable(UNIT, unit)
        done = subprocess.run(
            ["systemd-analyze", "verify", "--man=no", f"--root={self.folder}", target],
            cwd=self.folder, env={**self.env, "SYSTEMD_LOG_LEVEL": "debug", "SYSTEMD_LOG_TARGET": "console"},
            capture_output=True, encoding="utf-8", timeout=PATIENCE_S,
        )
        return done.stdout + done.stderr

    def test_a_desktop_and_a_server_start_the_unit_after_the_daemons_without_a_cycle(self):
        unit = self.kept("systemd", *CHANGES)
        self.assertLessEqual(set(DAEMONS), set(" ".join(values_of(unit, "After")).split()))
        for daemons in ([], *([name] for name in DAEMONS if name != "tuned-ppd.service"), list(DAEMONS)):
            for target in ("graphical.target", "multi-user.target"):
                with self.subTest(daemons=daemons, target=target):
                    said = self.boot(unit, daemons, target)
                    self.assertNotIn("ordering cycle", said)
                    self.assertNotRegex(said, rf"{UNIT}:\d+:")
                    for name in (UNIT, *(name for name in daemons if target in ("graphical.target", DAEMONS[name][1]))):
                        self.assertIn(f"Installed new job {name}/start", said)

    def test_a_unit_that_is_not_ordered_after_its_target_makes_a_cycle(self):
        order = "After=systemd-modules-load.service tuned.service power-profiles-daemon.service"
        unit = re.sub(r"^After=.*$", order, self.kept("systemd", *CHANGES), flags=re.MULTILINE)
        self.assertIn("ordering cycle", self.boot(unit, DAEMONS, "graphical.target"))


class Writes(KeepTest):
    CPU = "sys/devices/system/cpu"

    def make_sysfs(self, states, profile=True):
        for cpu in (0, 1):
            self.put(f"{self.CPU}/cpufreq/policy{cpu}/energy_performance_preference", "default\n")
            for number, name in enumerate(states):
                self.put(f"{self.CPU}/cpu{cpu}/cpuidle/state{number}/name", f"{name}\n")
                self.put(f"{self.CPU}/cpu{cpu}/cpuidle/state{number}/disable", "0\n")
        for zone in ("intel-rapl:0", "intel-rapl-mmio:0"):
            self.put(f"sys/class/powercap/{zone}/constraint_0_power_limit_uw", "45000000\n")
        if profile:
            self.put("sys/firmware/acpi/platform_profile", "balanced\n")

    def in_scratch(self, line):
        return re.sub(r" /(sys|run)/", r" ./\1/", line)

    def start_unit(self):
        """Runs the unit's commands as systemd does, with no daemon active. Returns whether it succeeded."""
        unit = self.kept("systemd", *CHANGES)
        (self.folder / "run" / values_of(unit, "RuntimeDirectory")[0]).mkdir(parents=True)
        self.put("bin/systemctl", "#!/bin/sh\nexit 3\n").chmod(0o755)
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"
        for line in values_of(unit, "ExecStart") + values_of(unit, "ExecStartPost"):
            self.assertNotRegex(line.replace("$$", ""), r"[$%\\]")
            words = shlex.split(self.in_scratch(line.removeprefix("-").replace("$$", "$")))
            done = subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True, timeout=PATIENCE_S)
            if done.returncode != 0 and not line.startswith("-"):
                return False
        return True

    def barred(self, cpu):
        states = sorted(self.folder.glob(f"{self.CPU}/cpu{cpu}/cpuidle/state*"))
        return [(state / "name").read_text().strip() for state in states if (state / "disable").read_text() == "1\n"]

    def assert_the_others_are_written(self):
        self.assertEqual(self.read(f"{self.CPU}/cpufreq/policy1/energy_performance_preference"), "power\n")
        self.assertEqual(self.read("sys/class/powercap/intel-rapl-mmio:0/constraint_0_power_limit_uw"), "30000000\n")

    def test_an_idle_state_is_found_under_another_number(self):
        self.make_sysfs(["POLL", "C1", "C1E", "C6S", "C8", "C10"])
        self.assertTrue(self.start_unit())
        self.assertEqual([self.barred(0), self.barred(1)], [["C8", "C10"]] * 2)
        self.assertEqual(self.read("sys/firmware/acpi/platform_profile"), "performance\n")
        self.assert_the_others_are_written()

    def test_the_shell_commands_find_it_too(self):
        self.make_sysfs(["POLL", "C6S", "C8"])
        commands = self.kept("shell", "idle-limit=C6S@1").replace("sudo ", "")
        self.execute(["sh", "-ec", self.in_scratch(commands)])
        self.assertEqual([self.barred(0), self.barred(1)], [[], ["C8"]])

    def test_under_another_idle_driver_the_unit_fails_and_bars_nothing(self):
        self.make_sysfs(["POLL", "C1_ACPI", "C2_ACPI", "C3_ACPI"])
        self.assertFalse(self.start_unit())
        self.assertEqual(self.barred(0), [])
        self.assert_the_others_are_written()

    def test_a_missing_node_fails_the_unit_but_ends_no_later_write(self):
        self.make_sysfs(["POLL", "C1", "C6S", "C10"], profile=False)
        self.assertFalse(self.start_unit())
        self.assertEqual(self.barred(1), ["C10"])
        self.assert_the_others_are_written()

    def test_the_platform_profile_comes_before_what_a_daemon_rewrites_on_seeing_it(self):
        first, wait, *_ = values_of(self.kept("systemd", *CHANGES), "ExecStart")
        self.assertIn("platform_profile", first)
        self.assertIn("sleep", wait)

    def test_the_modules_of_the_profile_and_the_mmio_limit_are_waited_for_or_named(self):
        before = " ".join(values_of(self.kept("systemd", *CHANGES), "ExecStartPre"))
        for word in ("intel_rapl_msr", "intel_rapl_tpmi", "processor_thermal_rapl", "udevadm settle"):
            self.assertIn(word, before)
        self.assertIn("processor_thermal_rapl", self.kept("tmpfiles", "power-limit=30"))
        self.assertIn("modules-load.d", self.kept("tmpfiles", "platform-profile=performance"))

    def test_the_advice_for_tuned_ppd_maps_the_profile_on_mains_and_on_battery(self):
        (command,) = re.findall(r"^# (sed .*) /etc/tuned/ppd.conf", self.kept("tuned", "epp=power"), re.MULTILINE)
        before = "[main]\ndefault=balanced\n[profiles]\npower-saver=powersave\nbalanced={}\n[battery]\nbalanced={}\n"
        after = self.execute(["sh", "-c", command.replace(" -i ", " ")], stdin=before.format("balanced", "balanced-battery"))
        self.assertEqual(after.stdout, before.format("turboscope", "turboscope"))
