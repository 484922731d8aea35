"""pin moves real processes that these tests start, and gives every mask back."""

import os
import pathlib
import signal
import subprocess
import sys
import unittest

from support import CLI, CPUS, PATIENCE_S, CliTest, parse_json

# Runs each line of its input, and answers with the value. All its descendants end when that input closes.
PUPPET = """
import os, select, sys, threading

def linger():
    waiting = select.poll()
    waiting.register(0, 0)
    waiting.poll()
    os._exit(0)

def thread():
    started = threading.Thread(target=linger, daemon=True)
    started.start()
    return started.native_id

def child():
    return os.fork() or linger()

def grandchild():
    reader, writer = os.pipe()
    parent = os.fork()
    if not parent:
        os.write(writer, str(child()).encode())
        linger()
    return parent, int(os.read(reader, 20))

for line in sys.stdin:
    print(eval(line), flush=True)
"""

mask = os.sched_getaffinity


def children_of(pid):
    return [int(word) for word in pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def has_ended(pid):
    try:
        return ") Z " in pathlib.Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@unittest.skipUnless(sys.platform == "linux" and len(CPUS) > 1, "it needs Linux and two CPUs")
class Pin(CliTest):
    def setUp(self):
        super().setUp()
        self.first, self.second = CPUS[:2]
        self.both = {self.first, self.second}
        self.journals = self.folder / "pins"
        self.env["TURBOSCOPE_PINS"] = str(self.journals)
        self.program = self.launch(sys.executable, "-c", PUPPET)
        self.pid = self.program.pid
        os.sched_setaffinity(self.pid, self.both)
        self.worker = int(self.ask("thread()"))
        os.sched_setaffinity(self.worker, {self.first})

    def launch(self, *words, **options):
        process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   encoding="utf-8", env=self.env, start_new_session=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def ask(self, expression):
        print(expression, file=self.program.stdin, flush=True)
        return self.program.stdout.readline()

    def await_line(self, pin, part):
        told = ""
        while part not in told:
            told += pin.stderr.readline() or self.fail(f"it ended without saying {part!r}: {told}")
        return told

    def pin(self, *more, pid=None):
        pin = self.launch(CLI, "pin", "--pid", str(pid or self.pid), "--cpus", str(self.second), *more)
        pin.told = self.await_line(pin, f" to CPU {self.second} ")
        return pin

    def finish(self, pin):
        self.assertEqual(pin.wait(PATIENCE_S), 0)
        self.assertEqual(list(self.journals.iterdir()), [])
        return pin.stdout.read(), pin.stderr.read()

    def await_journalled(self, pid):
        self.wait_until(lambda: any(f'"pid":{pid},' in path.read_text() for path in self.journals.glob("*.json")))

    def assert_own_masks(self):
        self.assertEqual([mask(self.pid), mask(self.worker)], [self.both, {self.first}])

    def assert_undone_by(self, stop):
        elder = int(self.ask("child()"))
        os.sched_setaffinity(elder, {self.second})
        pin = self.pin()
        newcomers = [int(self.ask("thread()")), int(self.ask("child()"))]
        self.assertEqual([mask(each) for each in (self.pid, self.worker, *newcomers)], [{self.second}] * 4)
        (guard,) = children_of(pin.pid)
        stop(pin, guard)
        self.wait_until(lambda: has_ended(guard))
        self.assert_own_masks()
        self.assertEqual([mask(each) for each in (*newcomers, elder)], [self.both, self.both, {self.second}])
        self.wait_until(lambda: not any(self.journals.iterdir()))
        return pin

    def kill_both(self, pin, guard):
        pin.send_signal(signal.SIGSTOP)  # Or it could start another guard.
        os.kill(guard, signal.SIGKILL)
        self.wait_until(lambda: has_ended(guard))
        pin.kill()
        pin.wait()
        self.assertEqual(mask(self.pid), {self.second})

    def test_each_stop_signal_undoes_it_and_prints_before_and_after(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_IGN and number == signal.SIGHUP:
                continue  # Under nohup.
            pin = self.assert_undone_by(lambda pin, _, number=number: os.killpg(pin.pid, number))
            printed, _ = self.finish(pin)
            self.assertRegex(printed, r"That is undone\.\s+Before +Pinned")
            self.assertIn("turboscope-cli experiment --cpus", printed)
            self.assertNotIn("faster", printed)

    def test_kill_9_of_the_whole_process_group(self):
        self.assert_undone_by(lambda pin, _: os.killpg(pin.pid, signal.SIGKILL))

    def test_the_guard_outlasts_a_logout_that_signals_everything(self):
        def stop(pin, guard):
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                os.kill(guard, number)
            pin.kill()

        self.assert_undone_by(stop)

    def test_restore_undoes_it_when_the_guard_is_killed_too(self):
        def stop(pin, guard):
            self.kill_both(pin, guard)
            told = self.cli("restore").stderr
            self.assertIn(f"left process {self.pid} pinned to CPU {self.second}; freed 4 threads", told)
            self.assertNotIn("nothing to put back", told)

        self.assert_undone_by(stop)

    def test_so_does_the_next_pin(self):
        def stop(pin, guard):
            self.kill_both(pin, guard)
            told = self.cli("pin", "--pid", self.pid, "--cpus", self.first, "--duration", 0.1).stderr
            self.assertIn("an earlier Turboscope left", told)

        self.assert_undone_by(stop)

    def test_a_killed_guard_is_replaced(self):
        def stop(pin, guard):
            os.kill(guard, signal.SIGKILL)
            self.await_line(pin, "another has been started")
            (second_guard,) = children_of(pin.pid)
            pin.kill()
            self.wait_until(lambda: has_ended(second_guard))

        self.assert_undone_by(stop)

    def test_the_guard_has_its_own_name_and_session_and_none_of_our_files(self):
        (guard,) = children_of(self.pin().pid)
        process = pathlib.Path(f"/proc/{guard}")
        self.assertEqual(os.getsid(guard), guard)
        self.assertEqual((process / "comm").read_text(), "tscope-unpin\n")
        self.assertEqual((process / "cmdline").read_text(), "tscope-unpin\0")
        held = [os.readlink(link) for link in sorted((process / "fd").iterdir())]
        self.assertRegex(" ".join(held), r"^socket:\S+ /dev/null /dev/null \S+\.lock$")

    def test_the_guard_frees_a_descendant_whose_parent_has_ended(self):
        pin = self.pin()
        parent, orphan = map(int, self.ask("grandchild()").strip("()\n").split(","))
        self.await_journalled(orphan)
        os.kill(parent, signal.SIGKILL)
        self.wait_until(lambda: has_ended(parent))
        self.assertEqual(mask(orphan), {self.second})
        pin.kill()
        self.wait_until(lambda: mask(orphan) == self.both)

    def test_the_guard_frees_a_child_that_was_put_in_the_background(self):
        pin = self.pin()
        pin.send_signal(signal.SIGSTOP)  # So that it never sees the orphan's parent.
        parent, orphan = map(int, self.ask("grandchild()").strip("()\n").split(","))
        os.kill(parent, signal.SIGKILL)
        self.wait_until(lambda: has_ended(parent))
        self.assertEqual(mask(orphan), {self.second})
        pin.kill()
        self.wait_until(lambda: mask(orphan) == self.both)

    def test_a_mask_that_it_changes_is_reported_and_left_alone(self):
        pin = self.pin()
        self.ask(f"os.sched_setaffinity(0, [{self.first}])")
        self.await_line(pin, f"changed its own mask to CPU {self.first} for 1 of its 2 threads")
        pin.send_signal(signal.SIGINT)
        self.finish(pin)
        self.assertEqual([mask(self.pid), mask(self.worker)], [{self.first}, {self.first}])

    def test_its_end_is_no_error_and_frees_its_child(self):
        pin = self.pin()
        child = int(self.ask("child()"))
        self.await_journalled(child)
        self.program.kill()
        _, told = self.finish(pin)
        self.assertIn(f"process {self.pid} has ended", told)
        self.assertEqual(mask(child), self.both)

    def test_a_second_pin_is_refused_for_the_program_and_for_its_heir(self):
        pin = self.pin()
        child = int(self.ask("child()"))
        for pid in (self.pid, child):
            told = self.cli("pin", "--pid", pid, "--cpus", self.first, status=1).stderr
            self.assertIn(f"a Turboscope has already pinned process {pid} to CPU {self.second}", told)
        self.cli("restore")
        self.assertEqual(mask(self.pid), {self.second})
        pin.terminate()
        self.finish(pin)
        self.assert_own_masks()

    def test_json_tells_where_a_busy_program_ran_before_and_after(self):
        spinner = self.launch("sh", "-c", "while :; do :; done")
        os.sched_setaffinity(spinner.pid, {self.first})
        pin = self.pin("--duration", "1", "--format", "json", "--hide-tasks", pid=spinner.pid)
        self.assertIn(f"pinned process {spinner.pid} to", pin.told)
        result = parse_json(self.finish(pin)[0])
        self.assertEqual([result[key] for key in ("name", "cpus", "pinned", "left_pinned", "simulated")],
                         [None, [self.second], True, False, False])
        self.assertEqual(result["before"]["cpus"], [{"cpu": self.first, "pct": 100}])
        self.assertEqual(result["after"]["cpus"], [{"cpu": self.second, "pct": 100}])
        self.assertEqual(mask(spinner.pid), {self.first})

    def test_refusals_give_the_reason_and_change_nothing(self):
        foreign = self.launch("cat", user=65534).pid if os.geteuid() == 0 else 1
        for pid, cpus, status, reason in (
            (foreign, self.second, 1, "belongs to another user"),
            (self.worker, self.second, 1, f"is a thread of process {self.pid}"),
            (2**31 - 1, self.second, 1, f"no process {2**31 - 1}"),
            (self.pid, f"{self.second},8000", 2, "CPU 8000 does not exist"),
        ):
            self.assertIn(reason, self.cli("pin", "--pid", pid, "--cpus", cpus, status=status).stderr)
        itself = self.execute(["sh", "-c", 'exec "$0" pin --pid $$ --cpus all', CLI], status=1)
        self.assertIn("is Turboscope itself", itself.stderr)
        self.assert_own_masks()

    def test_nothing_is_pinned_without_a_safe_place_for_the_journal(self):
        self.journals.mkdir()
        self.journals.chmod(0o777)
        told = self.cli("pin", "--pid", self.pid, "--cpus", self.second, status=1).stderr
        self.assertIn("not a folder that only you can write", told)
        self.assert_own_masks()


class SimulatedPin(CliTest):
    def test_the_demos_move_their_program_to_a_group(self):
        self.env["TURBOSCOPE_PINS"] = str(self.folder / "pins")
        for demo, group, row in (("desktop", "p-cores", "P cores"), ("x3d", "v-cache", "the die with V-Cache")):
            busiest = self.json_of("programs", "--demo", demo, "--duration", 0.5)["programs"][0]
            printed = self.cli("pin", "--demo", demo, "--pid", busiest["pid"], "--cpus", group, "--duration", 1).stdout
            self.assertRegex(printed, rf"(?s)^Pinned {busiest['name']} .*simulated")
            self.assertRegex(printed, rf"On {row} +(about )?\d\d?% +(about )?100%")
            self.assertIn(f"--cpus {group} -- COMMAND", printed)
        self.assertEqual(list(self.folder.iterdir()), [])
