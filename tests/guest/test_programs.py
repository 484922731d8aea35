"""A program on an E core is named and pinned, and nothing that the kernel does meanwhile leaves it pinned."""

import os
import signal
from pathlib import Path

from guest import CLI, CPU, CPUS, PATIENCE_S, GuestTest, as_user, living, run, wait_until, write

NOBODY = as_user("nobody")
SPIN = "echo; while :; do :; done"
E_TOP_MHZ = 3800

mask = os.sched_getaffinity


class Programs(GuestTest):
    def program(self, cpus, script=SPIN, through=(), **options):
        process = self.start(*through, "taskset", "-c", cpus, "sh", "-c", script, **(options or NOBODY))
        self.line_from(process)
        return process

    def pin(self, program, cpus, **options):
        pin = self.start(CLI, "pin", "--pid", str(program.pid), "--cpus", cpus, **(options or NOBODY))
        self.assertIn("pinned sh", pin.stderr.readline())
        return pin

    def told_by(self, pin):
        """Once it has ended by itself."""
        self.assertEqual(pin.wait(PATIENCE_S), 0)
        return pin.stderr.read()

    def refusal(self, program, cpus="0", **options):
        return self.cli("pin", "--pid", str(program.pid), "--cpus", cpus, status=1, **(options or NOBODY)).stderr

    def clock_of(self, program):
        (listed,) = self.cli_json("programs", "--pid", str(program.pid), "--duration", "3", **NOBODY)["programs"]
        return listed["busy_mhz"]

    def succeed(self, *command):
        result = run(*command)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_from_an_e_core_to_the_p_core_and_back_after_kill_9(self):
        program = self.program("2")
        explanation = self.cli_json("explain", "--pid", str(program.pid), **NOBODY)
        self.assertEqual(explanation["findings"][0]["cause"], "e-core", explanation)
        self.assertLess(self.clock_of(program), E_TOP_MHZ + 100)
        pin = self.pin(program, "p-cores")
        self.assertEqual(mask(program.pid), {0, 1})
        self.assertGreater(self.clock_of(program), 4500)
        os.killpg(pin.pid, signal.SIGKILL)
        wait_until(lambda: not living("tscope-unpin"), "the guard has ended")
        self.assertEqual(mask(program.pid), {2})

    def test_only_the_users_own_programs_are_pinned(self):
        of_root = self.program("2", "echo; read -r _", cwd="/")
        of_nobody = self.program("2", "echo; read -r _")
        capable = self.program("2", "echo; read -r _", cwd="/",
                               through=("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                                        "--inh-caps=+sys_nice", "--ambient-caps=+sys_nice"))
        sudo = {"env": {**os.environ, "SUDO_UID": "65534"}, "cwd": "/"}
        self.assertIn("belongs to another user (root)", self.refusal(of_root))
        self.assertIn("belongs to another user (root)", self.refusal(of_root, **sudo))
        self.assertIn("belongs to another user (nobody)", self.refusal(of_nobody, cwd="/"))
        self.assertIn("holds a capability", self.refusal(capable))
        self.assertEqual([mask(each.pid) for each in (of_root, of_nobody, capable)], [{2}] * 3)

        pin = self.start(CLI, "pin", "--pid", str(of_nobody.pid), "--cpus", "0", **sudo)
        wait_until(lambda: mask(of_nobody.pid) == {0}, "it is pinned")
        (guard,) = living("tscope-unpin")
        self.assertEqual(Path(f"/proc/{guard}").stat().st_uid, 65534)
        pin.kill()
        wait_until(lambda: mask(of_nobody.pid) == {2}, "it is freed")

    def test_hidepid(self):
        self.addCleanup(self.succeed, "mount", "-o", "remount,hidepid=0", "/proc")
        self.succeed("mount", "-o", "remount,hidepid=2", "/proc")
        self.assertIn("hidepid", self.refusal(self.program("2", "echo; read -r _", cwd="/")))

        # A program that its user may not read is hidden from that user too.
        self.succeed("install", "-m", "111", "/bin/cat", "/run/unreadable")
        program = self.program("2", "echo; read -r _; exec /run/unreadable")
        pin = self.pin(program, "0")
        print(file=program.stdin, flush=True)
        self.assertIn("can no longer be seen, since /proc is mounted with hidepid", self.told_by(pin))
        self.assertEqual(mask(program.pid), {2})

    def test_a_cpuset_refuses_narrows_and_changes(self):
        top = Path("/sys/fs/cgroup")
        if not (top / "cgroup.controllers").exists():
            self.succeed("mount", "-t", "cgroup2", "none", top)
            self.addCleanup(self.succeed, "umount", top)
        (top / "cgroup.subtree_control").write_text("+cpuset")
        self.addCleanup((top / "cgroup.subtree_control").write_text, "-cpuset")
        group = top / "confined"
        group.mkdir()
        self.addCleanup(group.rmdir)
        write(group / "cpuset.cpus", "1-2")
        program = self.program("0-3", "echo; read -r _")
        (group / "cgroup.procs").write_text(str(program.pid))
        self.assertIn("allows only CPUs 1-2, and not CPU 0", self.refusal(program))

        pin = self.pin(program, "p-cores")
        self.assertIn("does not allow CPU 0, so it gets only CPU 1", pin.stderr.readline())
        pin.terminate()
        self.told_by(pin)
        self.assertEqual(mask(program.pid), {1, 2})

        pin = self.pin(program, "1")
        write(group / "cpuset.cpus", "2-3")
        self.assertIn("has changed to CPUs 2-3, so the pin is undone", self.told_by(pin))
        write(group / "cpuset.cpus", "0-3")
        self.assertEqual(mask(program.pid), set(CPUS))

    def test_a_cpu_that_goes_offline(self):
        for script, cpus in ((SPIN, "3"), ("echo; read -r _", "3"), (SPIN, "e-cores")):
            program = self.program("0-1", script)
            pin = self.pin(program, cpus)
            write(CPU / "cpu3/online", 0)
            self.assertIn("CPU 3 went offline, so the pin is undone", self.told_by(pin))
            write(CPU / "cpu3/online", 1)
            self.assertEqual(mask(program.pid), {0, 1})
            program.kill()

    def test_an_offline_cpu_is_given_back_once_it_is_online(self):
        """This kernel drops offline CPUs from a mask as it is set."""
        for killed in (False, True):
            program = self.program("0-3", "echo; read -r _")
            pin = self.pin(program, "e-cores")
            if killed:
                pin.send_signal(signal.SIGSTOP)
            write(CPU / "cpu3/online", 0)
            if killed:
                pin.kill()
            else:
                self.assertIn("did not get CPU 3 back; the pin's guard stays", self.told_by(pin))
            wait_until(lambda: mask(program.pid) == {0, 1, 2}, "the pin is undone")
            write(CPU / "cpu3/online", 1)
            wait_until(lambda: not living("tscope-unpin"), "the guard has ended")
            self.assertEqual(mask(program.pid), set(CPUS))

    def test_a_reused_id(self):
        program = self.program("2", "echo; read -r _")
        pin = self.pin(program, "0")
        pin.send_signal(signal.SIGSTOP)
        program.kill()
        program.wait()
        successor = None
        while successor is None or successor.pid != program.pid:  # A thread of the kernel may take the id first.
            wait_until(lambda: not Path(f"/proc/{program.pid}").exists(), "the id is free")
            Path("/proc/sys/kernel/ns_last_pid").write_text(str(program.pid - 1))
            successor = self.program("0", "echo; read -r _")
        pin.send_signal(signal.SIGCONT)
        self.assertIn("has ended, and its id now belongs to another program", self.told_by(pin))
        self.assertEqual(mask(successor.pid), {0})
