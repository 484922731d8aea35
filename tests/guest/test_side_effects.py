"""A change resets more than its own file. Here everything is dumped before and after, and must read the same."""

import os
import signal
import subprocess
from pathlib import Path

from guest import (BOOT, CLI, CPU, CPUS, IDLE_STATES, JOURNAL, GuestTest, living_helpers, policy, read, read_if_there,
                   settings, wait_until, write)
from planted import Planter

VERSION_1 = BOOT == "plain"  # Of cgroups. Debian's Linux 6.12 has cpusets in version 2 only.
CGROUPS = Path("/sys/fs/cgroup")
CPUSETS = CGROUPS / "cpuset" if VERSION_1 else CGROUPS
DUMPED = ("/sys/devices/system", "/sys/devices/virtual/powercap", "/sys/devices/virtual/thermal",
          "/sys/devices/virtual/workqueue", "/sys/fs/cgroup", "/proc/irq")
# Memory blocks and machine checks have nothing to do with this, and are many. The other files tell of whatever runs now.
SKIPPED = {"memory", "machinecheck", "node", "tasks", "cgroup.procs", "cgroup.threads", "uevent",
           "cpu.pressure", "io.pressure", "irq.pressure", "memory.pressure"}
SECOND_THREAD = 1
VALUES = {"smt": "off", "turbo": "off", "governor": "performance", "epp": "power", "max-mhz": "2000", "min-mhz": "1600",
          "idle-limit": IDLE_STATES[1], "clocksource": "acpi_pm", "power-limit": "10"}


def dump(tasks):
    """Every file that can be both read and written, and where these tasks may run."""
    found = {}
    for root in DUMPED:
        for folder, children, names in os.walk(root):
            children[:] = [name for name in children if name not in SKIPPED]
            for path in (Path(folder, name) for name in names if name not in SKIPPED):
                if path.lstat().st_mode & 0o170600 == 0o100600:
                    found[str(path)] = read_if_there(path)
    for task in tasks:
        found[f"task {task}"] = os.sched_getaffinity(task), read(Path(f"/proc/{task}/cpuset"))
    return found


def find_movable_irq():
    for path in sorted(Path("/proc/irq").glob("*/ttyS*")) + sorted(Path("/proc/irq").glob("*/virtio*")):
        return path.parent / "smp_affinity_list"
    raise AssertionError("no IRQ can be moved")


class OwnersSettings(GuestTest):
    def setUp(self):
        super().setUp()
        self.tasks = []
        subprocess.run(["mount", "-t", "tmpfs" if VERSION_1 else "cgroup2", "cgroup", CGROUPS], check=True)
        self.addCleanup(subprocess.run, ["umount", "-R", CGROUPS], check=True)
        if VERSION_1:
            CPUSETS.mkdir()
            subprocess.run(["mount", "-t", "cgroup", "-o", "cpuset", "cpuset", CPUSETS], check=True)
        else:
            (CGROUPS / "cgroup.subtree_control").write_text("+cpuset")
        self.make_cpuset("audio", SECOND_THREAD)
        self.make_cpuset("box", "1-2")
        if VERSION_1:
            self.make_cpuset("box/inner one", "1-2")
        self.pin_task({0})
        self.pin_task({2, 3})
        self.pin_task({1, 2}, "box")

        self.irq = find_movable_irq()
        self.addCleanup(self.irq.write_text, read(self.irq))
        write(self.irq, SECOND_THREAD)
        write(policy(0, "scaling_max_freq"), 3200000 if BOOT == "plain" else 4200000)
        if BOOT == "plain":
            for cpu in CPUS:
                write(policy(cpu, "scaling_governor"), "conservative" if cpu == 3 else "ondemand")
            write(CPU / "cpufreq/ondemand/up_threshold", 40)
            # Each of these is refused while the other still has its default.
            write(CPU / "cpufreq/conservative/down_threshold", 5)
            write(CPU / "cpufreq/conservative/up_threshold", 15)

    def make_cpuset(self, name, cpus):
        (CPUSETS / name).mkdir()
        self.addCleanup((CPUSETS / name).rmdir)
        write(CPUSETS / name / "cpuset.mems", 0)
        write(CPUSETS / name / "cpuset.cpus", cpus)

    def pin_task(self, cpus, cpuset=None):
        """It wakes now and then, which is when the kernel gives up on its CPUs."""
        task = Planter(self, "timer", "pinned", min(cpus), 50000)
        if cpuset:
            (CPUSETS / cpuset / "cgroup.procs").write_text(str(task.pid))
        os.sched_setaffinity(task.pid, cpus)
        self.tasks.append(task.pid)
        return task.pid

    def assert_same(self, before):
        after = dump(self.tasks)
        self.assertEqual({key: (before.get(key), after.get(key)) for key in {*before, *after}
                          if before.get(key) != after.get(key)}, {})
        self.assertFalse(JOURNAL.exists())

    def changes(self):
        return [f"{knob}={VALUES[knob]}" for knob in self.cpu_knobs()]

    def kill_both(self, front_end):
        front_end.send_signal(signal.SIGSTOP)  # Or it would start another helper.
        for helper in living_helpers():
            os.kill(helper, signal.SIGKILL)
        os.killpg(front_end.pid, signal.SIGKILL)
        wait_until(lambda: not living_helpers(), "the helper has ended")

    def test_everything_reads_the_same_after_each_knob_and_after_kill_9(self):
        before = dump(self.tasks)
        changes = self.changes()
        self.assertIn("smt=off", changes)
        for change in changes:
            with self.subTest(change):
                self.cli("with", change, "--", "sleep", "0.2")
                self.assert_same(before)
        together = [change for change in changes if not change.startswith("epp")]
        for killed in ("the front end", "both"):
            with self.subTest(killed=killed):
                held = self.hold(*together)
                self.assertEqual(read(CPUSETS / "audio/cpuset.cpus"), "" if VERSION_1 else str(SECOND_THREAD))
                self.assertNotEqual(read(self.irq), str(SECOND_THREAD))
                if killed == "both":
                    self.kill_both(held)
                    self.cli("restore")
                else:
                    os.killpg(held.pid, signal.SIGKILL)
                    wait_until(lambda: not living_helpers(), "the helper has ended")
                self.assert_same(before)

    def test_with_a_task_on_a_second_thread_smt_is_refused_and_tune_leaves_it_alone(self):
        task = self.pin_task({SECOND_THREAD})
        before = dump(self.tasks)
        refusal = self.cli("with", "smt=off", "--", "true", status=1).stderr
        self.assertIn(f"pinned (pid {task}) to CPU {SECOND_THREAD}", refusal)
        self.assert_same(before)

        search = ("tune", "--cpus", "0", "--duration", "0.05", "--settle", "0", "--force", "-o", "/run/usual.tscope")
        told = self.cli(*search, "--budget", "20").stderr
        self.assertRegex(told, "searching .* of turbo, governor")
        self.assert_same(before)
        found = settings()
        running = self.start(CLI, *search)
        wait_until(lambda: settings() != found, "a change is in force")
        self.kill_both(running)
        self.cli("restore")
        self.assert_same(before)

    if BOOT == "plain":
        def test_a_task_that_this_kernel_would_give_its_whole_cpuset_is_in_the_way(self):
            task = self.pin_task({2}, "box")
            self.assertIn(f"(pid {task}) to CPU 2", self.cli("with", "smt=off", "--", "true", status=1).stderr)


class HiddenCaps(GuestTest):
    if BOOT == "amd":  # Linux 6.1 gives a processor's cooling device no states if the frequency driver loads after it.
        def test_one_under_a_thermal_limit_is_refused_and_kept(self):
            cap = policy(0, "scaling_max_freq")
            write(cap, 4200000)
            wait_until(lambda: read(cap) == "4200000", "the cap holds")
            cooling = Path("/sys/class/thermal/cooling_device0/cur_state")
            self.addCleanup(write, cooling, 0)
            write(cooling, 1)
            wait_until(lambda: int(read(cap)) < 4200000, "the thermal limit holds")
            self.assertIn("a thermal limit holds", self.cli("with", "max-mhz=1600", "--", "true", status=1).stderr)
            self.cli("with", "smt=off", "min-mhz=1333", "--", "true")
            write(cooling, 0)
            wait_until(lambda: int(read(cap)) >= 4200000, "the thermal limit has gone")
            self.assertEqual(read(cap), "4200000")

    if BOOT != "plain":  # The switch of acpi-cpufreq hides nothing.
        def test_one_above_the_base_clock_with_turbo_off_comes_back(self):
            switch, off, on = (CPU / "cpufreq/boost", 0, 1) if BOOT == "amd" else (CPU / "intel_pstate/no_turbo", 1, 0)
            write(policy(0, "scaling_max_freq"), 4200000)
            write(switch, off)
            write(switch, on)
            found = settings()  # A driver may drop the cap by itself.
            write(switch, off)
            shown = self.cli("with", "max-mhz=2000", "--", "cat", switch, policy(0, "scaling_max_freq")).stdout
            self.assertEqual(shown.split(), [str(off), "2000000"])
            write(switch, on)
            self.assert_put_back(found)
            if BOOT != "amd":
                self.assertEqual(read(policy(0, "scaling_max_freq")), "4200000")
