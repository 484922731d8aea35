"""However the programs end, the machine comes back."""

import json
import os
import signal

from guest import CPU, CPUS, JOURNAL, PATIENCE_S, GuestTest, living_helpers, policy, read, settings, wait_until, write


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
        step = ("turboscope-cli: governor cannot be put back on CPU 3, which is offline: "
                "bring it online, then run turboscope-cli restore\n")
        self.assertEqual(told, step)
        self.assertEqual(self.cli("restore", status=1).stderr, step)
        write(CPU / "cpu3/online", 1)
        self.assertEqual(read(CPU / "cpufreq/policy3/scaling_governor"), "powersave")
        self.assertNotIn("killed", self.cli("restore").stderr)
        self.assert_put_back()

    def test_a_value_that_is_set_before_the_mending_stays(self):
        held = self.hold("max-mhz=2000")
        write(CPU / "cpu3/online", 0)
        held.communicate("\n", PATIENCE_S)
        write(CPU / "cpu3/online", 1)
        write(policy(3, "scaling_max_freq"), 2400000)
        self.cli("restore")
        self.assertEqual(read(policy(3, "scaling_max_freq")), "2400000")

    def test_a_search_after_a_kill_records_the_settings_that_it_runs_under(self):
        self.kill_both()
        self.cli("tune", "--vary", "turbo=on,off", "--cpus", "0", "--duration", "0.05", "--settle", "0", "--budget", "15",
                 "-o", "/run/after-kill.tscope")
        self.assertRegex(" ".join(self.cli("compare", "/run/after-kill.tscope").stdout.split()), "Present settings: turbo on")
        self.assert_put_back()

    def test_restore_does_not_claim_a_value_that_it_leaves(self):
        self.kill_both()
        for cpu in CPUS:
            write(policy(cpu, "scaling_max_freq"), 2400000)
        self.assertIn("max-mhz is 2400, since a value that was set later stays", self.cli("restore").stderr)

    def test_a_journal_that_cannot_be_read_is_never_ignored(self):
        JOURNAL.parent.mkdir(exist_ok=True)
        JOURNAL.write_text(json.dumps({"version": 1, "changes": []}))
        for command in (["restore"], ["with", "turbo=off", "--", "true"]):
            self.assertIn(f"the journal {JOURNAL} is damaged or another release's", self.cli(*command, status=1).stderr)
        self.assertTrue(JOURNAL.exists())
        self.assertEqual(settings(), self.at_start)
