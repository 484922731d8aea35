"""Ordinary users, through the real pkexec and sudo."""

import os
import time
from pathlib import Path

from guest import CLI, CPU, HELPER, GuestTest, as_user, living_helpers, read, run, wait_until
from polkit import PolkitTest

GRANTED, REFUSED = "nobody", "daemon"


class Pkexec(PolkitTest):
    @classmethod
    def setUpClass(cls):
        cls.start_polkit(f"""if (action.lookup("program") == "{HELPER}")
                                 return subject.user == "{GRANTED}" ? polkit.Result.YES : polkit.Result.NO;""")

    def test_a_grant_gives_root_to_the_helper_alone(self):
        user = as_user(GRANTED)
        held = self.hold("turbo=off", **user)
        self.assertEqual((read(CPU / "cpufreq/boost"), held.command_uid), ("0", user["user"]))
        self.assertIn("Uid:\t0\t0\t", read(Path(f"/proc/{living_helpers()[0]}/status")))
        self.release(held)
        self.assert_put_back()

    def test_kill_of_the_users_front_end(self):
        self.hold("turbo=off", **as_user(GRANTED)).kill()
        wait_until(lambda: not living_helpers(), "the helper has ended")
        self.assert_put_back()

    def test_a_refusal_changes_nothing_and_watching_goes_on(self):
        next_sample = self.watch(0.5, **as_user(REFUSED))
        result = self.cli("with", "turbo=off", "--", "echo", "ran", status=1, **as_user(REFUSED))
        self.assertIn("Not authorized", result.stderr)
        self.assertIn("turboscope-cli: not permitted", result.stderr)
        self.assertEqual(result.stdout, "")
        self.assert_put_back()
        refused_s = time.time()
        wait_until(lambda: next_sample()["time"] > refused_s, "another sample comes")

    def test_the_helper_does_nothing_without_root(self):
        result = run(HELPER, input="acquire\n", **as_user(GRANTED))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assert_put_back()


class Sudo(GuestTest):
    @classmethod
    def setUpClass(cls):
        rules = Path("/etc/sudoers.d/turboscope-test")
        rules.write_text(f"Defaults !fqdn\n{GRANTED} ALL=(root) NOPASSWD: {CLI}\n")
        rules.chmod(0o440)

    def test_the_command_runs_as_the_user(self):
        user = as_user(GRANTED)
        held = self.hold("turbo=off", through=("sudo", "-n"), **user)
        self.assertEqual((read(CPU / "cpufreq/boost"), held.command_uid), ("0", user["user"]))
        self.release(held)
        self.assert_put_back()

    def test_loads_run_and_files_are_written_as_the_user(self):
        user = as_user(GRANTED)
        loaded = run("sudo", "-n", CLI, "load", "--cpus", "1", "--", "id", "-G", **user)
        self.assertEqual(loaded.stdout.split(), [str(user["group"])], loaded.stderr)
        recorded = run("sudo", "-n", CLI, "record", "-o", "/dev/shm/sudo.tscope", "-n", "1", "-i", "0.1", **user)
        self.assertEqual(recorded.returncode, 0, recorded.stderr)
        self.assertEqual(os.stat("/dev/shm/sudo.tscope").st_uid, user["user"])


class SudoForTheHelper(GuestTest):
    """No polkit daemon runs here, so pkexec fails."""

    def allow(self, defaults):
        rules = Path("/etc/sudoers.d/turboscope-helper")
        rules.write_text(f"Defaults {defaults}\n{GRANTED} ALL=(root) NOPASSWD: {HELPER}\n")
        rules.chmod(0o440)
        self.addCleanup(rules.unlink)

    def assert_unlocks(self, **options):
        held = self.hold("turbo=off", **as_user(GRANTED), **options)
        self.assertEqual(read(CPU / "cpufreq/boost"), "0")
        told = self.release(held)
        self.assert_put_back()
        return told

    def test_sudo_is_tried_after_pkexec_and_may_relay_the_streams(self):
        self.allow("!fqdn, log_input, log_output, iolog_dir=/dev/shm/sudo-io")
        self.assert_unlocks()

    def test_a_doas_that_prints_a_message_and_redirects_standard_output(self):
        self.allow("!fqdn")
        doas = Path("/dev/shm/doas")
        doas.write_text('#!/bin/sh\necho Place your finger on the reader\nexec sudo -n "$@" >&2\n')
        doas.chmod(0o755)
        told = self.assert_unlocks(env={**os.environ, "TURBOSCOPE_ELEVATE": str(doas)})
        self.assertEqual(told.count("Place your finger"), 1)
        self.assertNotIn("protocol", told)
