"""tune finds a saving under the real RAPL driver, and the system's own tools apply the files of keep."""

import os
import signal
import sys
from pathlib import Path

from guest import CLI, GuestTest, living_helpers, read_if_there, run, settings, unpack, wait_until

SEARCH = ("tune", "--goal", "energy", "--vary", "max-mhz=2000", "--cpus", "0", "--settle", "0")
CLOCKS = ("turbo=off", "governor=powersave", "epp=power", "max-mhz=2200", "min-mhz=1200")


class Tune(GuestTest):
    def test_finds_the_cap_that_saves_energy(self):
        found = self.cli_json(*SEARCH, "--duration", "0.25", "--budget", "60", "-o", "/run/search.tscope")
        print(f"{found['confirmation']['percent']:.0f}% energy ... ", end="", file=sys.stderr)
        self.assertEqual(found["winner"]["settings"], {"max-mhz": "2000"})
        self.assert_put_back()

    def test_kill_9_leaves_nothing_changed(self):
        search = self.start(CLI, *SEARCH, "--duration", "2", "-o", "/run/killed.tscope")
        wait_until(lambda: settings() != self.at_start, "the cap is in force")
        os.killpg(search.pid, signal.SIGKILL)
        wait_until(lambda: not living_helpers(), "the helper has ended")
        self.assert_put_back()


class Keep(GuestTest):
    def install(self, changes, kind):
        """Returns where the file now is, and the settings as they read under `with`."""
        held = self.hold(*changes)
        wanted = settings()
        self.release(held)
        self.assertNotEqual(wanted, self.at_start)
        kept = self.cli_json("keep", *changes, "--as", kind)
        path = Path(kept["path"])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(kept["text"])
        self.addCleanup(path.unlink)
        return path, wanted

    def succeed(self, *command):
        done = run(*command)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_systemd_tmpfiles(self):
        path, wanted = self.install([*CLOCKS, "idle-limit=C3", "idle-limit=C1@1", "power-limit=30"], "tmpfiles")
        self.succeed("systemd-tmpfiles", "--create", str(path))
        self.assertEqual(settings(), wanted)

    def test_the_commands_of_a_systemd_unit_with_smt_off(self):
        path, wanted = self.install(["smt=off", "epp=power", "idle-limit=C3"], "systemd")
        for line in path.read_text().splitlines():
            if line.startswith("ExecStart="):
                self.succeed("sh", "-c", line.removeprefix("ExecStart=-").replace("$$", "$"))
        self.assertEqual(settings(), wanted)

    def test_a_cpu_that_is_offline_now_is_covered_once_it_is_back(self):
        held = self.hold("max-mhz=2200")
        wanted = settings()
        self.release(held)
        online = Path("/sys/devices/system/cpu/cpu1/online")
        path = Path("/run/offline.conf")
        online.write_text("0")
        try:
            path.write_text(self.cli_json("keep", "max-mhz=2200", "--as", "tmpfiles")["text"])
            self.succeed("systemd-tmpfiles", "--create", str(path))
        finally:
            online.write_text("1")
        self.succeed("systemd-tmpfiles", "--create", str(path))
        self.assertEqual(settings(), wanted)

    def test_tuned(self):
        unpack("tuned")
        _, wanted = self.install([*CLOCKS, "idle-limit=C3", "power-limit=30"], "tuned")
        Path("/var/log/tuned").mkdir(exist_ok=True)
        daemon = self.start("/usr/bin/python3", "-X", f"pycache_prefix={sys.pycache_prefix}", "/usr/sbin/tuned", "--no-dbus",
                            "--log", "/run/tuned.log", "--profile", "turboscope")
        wait_until(lambda: daemon.poll() is not None or "applied" in (read_if_there(Path("/run/tuned.log")) or ""), "tuned is done")
        self.assertEqual(settings(), wanted)
        daemon.kill()

    def test_tlp(self):
        unpack("tlp")
        _, wanted = self.install(CLOCKS, "tlp")
        self.addCleanup(run, "rm", "-rf", "/run/tlp")
        self.succeed("tlp", "start")
        self.assertEqual(settings(), wanted)
