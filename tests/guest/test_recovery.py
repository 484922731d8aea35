"""However the programs end, the machine comes back."""

import os
import signal

from guest import CPU, JOURNAL, PATIENCE_S, GuestTest, living_helpers, read, settings, wait_until, write


class Recovery(GuestTest):
    def hold_changes(self):
        """Returns the front end and its helper's process id."""
        held = self.hold("turbo=off", "max-mhz=2000", "idle-limit=C1")
        self.assertNotEqual(settings(), self.at_start)
        (helper,) = living_helpers()
        return held, helper

    def kill_both(self):
        held, helper = self.hold_changes()
        changed = settings()
        os.kill(helper, signal.SIGSTOP)  # So that neither has time to act on the other's end.
        held.kill()
        held.wait(PATIENCE_S)
        os.kill(helper, signal.SIGKILL)
        wait_until(lambda: not living_helpers(), "the helper has ended")
        self.assertEqual(settings(), changed)

    def test_a_failing_command_gives_its_status(self):
        self.cli("with", "turbo=off", "--", "sh", "-c", "exit 7", status=7)
        self.assert_put_back()

    def test_ctrl_c(self):
        held, _ = self.hold_changes()
        os.killpg(held.pid, signal.SIGINT)
        self.assertEqual(held.wait(PATIENCE_S), 128 + signal.SIGINT)
        self.assert_put_back()

    def test_kill_of_the_front_ends_whole_group(self):
        held, _ = self.hold_changes()
        os.killpg(held.pid, signal.SIGKILL)
        wait_until(lambda: not living_helpers(), "the helper has ended")
        self.assert_put_back()

    def test_kill_of_the_helper(self):
        held, helper = self.hold_changes()
        os.kill(helper, signal.SIGKILL)
        self.assertEqual(held.wait(PATIENCE_S), 1)
        self.assertIn("put back what a killed helper had left", held.stderr.read())
        self.assert_put_back()

    def test_the_helper_restores_by_itself_on_a_signal_or_a_fault(self):
        for number in (signal.SIGTERM, signal.SIGSEGV):
            held, helper = self.hold_changes()
            os.kill(helper, number)
            self.assertEqual(held.wait(PATIENCE_S), 1)
            self.assertIn("has put the settings back", held.stderr.read())
            self.assert_put_back()

    def test_kill_of_both_then_restore(self):
        self.kill_both()
        self.assertEqual((JOURNAL.stat().st_uid, JOURNAL.stat().st_mode & 0o777), (0, 0o600))
        self.assertIn("turboscope-cli restore", self.cli("watch", "--count", "1", "--interval", "0.1").stderr)
        self.assertIn("turbo back to on", self.cli("restore").stderr)
        self.assert_put_back()
        self.assertIn("nothing to put back", self.cli("restore").stderr)

    def test_kill_of_both_then_the_next_change(self):
        self.kill_both()
        self.assertEqual(self.cli("with", "idle-limit=C2", "--", "cat", CPU / "cpufreq/boost").stdout, "1\n")
        self.assert_put_back()

    def test_a_second_instance_leaves_the_first_ones_changes_alone(self):
        held, _ = self.hold_changes()
        changed = settings()
        self.assertIn("another Turboscope", self.cli("with", "turbo=on", "--", "true", status=1).stderr)
        self.assertIn("a running Turboscope", self.cli("restore", status=1).stderr)
        self.assertEqual(settings(), changed)
        self.release(held)
        self.assert_put_back()

    def test_a_cpu_that_is_offline_at_the_end_is_mended_later(self):
        held = self.hold("governor=powersave")
        write(CPU / "cpu3/online", 0)
        told = held.communicate("\n", PATIENCE_S)[1]
        self.assertEqual(held.returncode, 1)
        self.assertIn(f"sudo tee {CPU}/cpufreq/policy3/scaling_governor", told)
        write(CPU / "cpu3/online", 1)
        self.assertEqual(read(CPU / "cpufreq/policy3/scaling_governor"), "powersave")
        self.cli("restore")
        self.assert_put_back()
