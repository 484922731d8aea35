"""What the guest tests share. Importing it anywhere but in the guest ends the program."""

import contextlib
import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

if not Path("/proc/self/mounts").read_text().startswith("guest / overlay ") or \
        "tsc=reliable" not in Path("/proc/cmdline").read_text():
    sys.exit("These tests change the machine's settings, and run only in the guest: use tests/guest/run-tests BIN_DIR")

# Only a hang reaches this limit, however busy the host is.
PATIENCE_S = 300

CPU = Path("/sys/devices/system/cpu")
CLOCKSOURCE = Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")
POWERCAP = Path("/sys/class/powercap")
JOURNAL = Path("/run/turboscope/journal")
BOOT = os.environ["GUEST_BOOT"]
CPUS = sorted(os.sched_getaffinity(0))
IDLE_STATES = [path.read_text().strip() for path in sorted(CPU.glob("cpu0/cpuidle/state*/name"))]

# Copies, which an ordinary user can reach wherever the build lies.
PROGRAMS = Path("/run/programs")
PROGRAMS.mkdir()
CLI, HELPER, READER, KNOB_DRIVER = (
    shutil.copy(Path(os.environ["TURBOSCOPE_PROGRAMS"], name), PROGRAMS)
    for name in ("turboscope-cli", "turboscope-helper", "turboscope-reader", "../tests/knob-driver"))


def read(path):
    return path.read_text().strip()


def policy(cpu, name):
    return CPU / f"cpufreq/policy{cpu}" / name


def idle_node(cpu, state, name):
    return CPU / f"cpu{cpu}/cpuidle/state{IDLE_STATES.index(state)}" / name


def idle_counters(name):
    """By (CPU, state). Each CPU is woken first, since cpuidle counts a sleep only when it ends."""
    counters = {}
    for cpu in CPUS:
        os.sched_setaffinity(0, {cpu})
        counters.update({(cpu, state): int(read(idle_node(cpu, state, name))) for state in IDLE_STATES})
    os.sched_setaffinity(0, CPUS)
    return counters


def writable(folder, *patterns):
    return [path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.stat().st_mode & 0o200]


# Every setting file that this boot has, in an order in which they can be written back: a write may reset later ones.
SETTING_NODES = [
    *writable(CPU, "?*_pstate/status", "smt/control", "cpu*/online", "cpufreq/boost", "intel_pstate/no_turbo",
              "cpufreq/policy*/boost", "cpufreq/policy*/cpb", "intel_pstate/m??_perf_pct",
              "intel_pstate/hwp_dynamic_boost", "intel_pstate/energy_efficiency", "cpufreq/policy*/scaling_governor",
              "cpufreq/policy*/energy_performance_preference", "cpufreq/policy*/scaling_max_freq",
              "cpufreq/policy*/scaling_min_freq", "cpu*/power/energy_perf_bias", "cpu*/power/pm_qos_resume_latency_us",
              "cpuidle/current_governor", "cpu*/cpuidle/state*/disable"),
    *writable(POWERCAP, "*/constraint_*_power_limit_uw", "*/constraint_*_time_window_us", "*/enabled"),
    CLOCKSOURCE]


def read_if_there(path):
    with contextlib.suppress(OSError):
        return read(path)
    return None


def settings():
    return {str(path): read_if_there(path) for path in SETTING_NODES}


def wait_until(condition, what, every_s=0.05):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain until {what}")
        time.sleep(every_s)


def write(path, value):
    """As a user's shell would, and until the kernel has applied it."""
    path.write_text(f"{value}\n")
    wait_until(lambda: path.name == "scaling_setspeed" or read(path) == str(value), f"{path} reads {value}")


def read_msr(cpu, address):
    with open(f"/dev/cpu/{cpu}/msr", "rb", buffering=0) as device:
        return int.from_bytes(os.pread(device.fileno(), 8, address), "little")


def as_user(name):
    """The arguments that make subprocess run a command as that user."""
    entry = pwd.getpwnam(name)
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": [], "cwd": "/"}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, check=False, **options)


def unpack(package):
    """Puts a package's files in the guest. On the host, installing it would start a service that changes settings."""
    (archive,) = Path(os.environ["GUEST_DEBS"]).glob(f"{package}_*.deb")
    script = 'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink --exclude=./usr/share/man -C /'
    subprocess.run(["sh", "-c", script, archive], check=True)


def living(name):
    """A zombie has let go of everything, and does not count."""
    stats = (read_if_there(path) or "" for path in Path("/proc").glob("[0-9]*/stat"))
    return [int(stat.split()[0]) for stat in stats if f"({name})" in stat and ") Z " not in stat]


def living_helpers():
    """A helper that traces has a child of the same name, which comes after it."""
    return sorted(living("turboscope-help"))


class GuestTest(unittest.TestCase):
    """Leaves the guest as it found it, also after a failure."""

    maxDiff = None

    def setUp(self):
        self.at_start = settings()
        self.addCleanup(self.reset_guest)

    def reset_guest(self):
        wait_until(lambda: not living_helpers(), "the helper has ended")
        JOURNAL.unlink(missing_ok=True)
        for path in SETTING_NODES:
            if read_if_there(path) != self.at_start[str(path)]:
                write(path, self.at_start[str(path)])

    def assert_put_back(self, found=None):
        self.assertEqual(settings(), found or self.at_start)
        self.assertFalse(JOURNAL.exists())

    def cli(self, *arguments, status=0, **options):
        result = run(CLI, *arguments, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def cpu_knobs(self):
        """The available knobs, without those of devices, which test_device_knobs.py tries."""
        return [knob["name"] for knob in self.cli_json("knobs")["knobs"] if knob["available"] and not knob["trial"]]

    def cli_json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--format", "json", **options).stdout)

    def start(self, *command, **options):
        """In a process group of its own, as a shell starts a job."""
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   text=True, start_new_session=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.send_signal, signal.SIGTERM)
        return process

    def line_from(self, process):
        return process.stdout.readline() or self.fail(f"it ended early: {process.stderr.read()}")

    def hold(self, *changes, through=(), **options):
        """Returns a `with` whose changes are in force, and stay so until release()."""
        process = self.start(*through, CLI, "with", *changes, "--", "sh", "-c", "id -u; read -r _", **options)
        process.command_uid = int(self.line_from(process))
        return process

    def release(self, process):
        """Ends the command of hold(), and returns what the user was told."""
        told = process.communicate("\n", PATIENCE_S)[1]
        self.assertEqual(process.returncode, 0, told)
        return told

    def watch(self, interval_s, **options):
        """Returns a function that gives the next sample of a running `watch`."""
        process = self.start(CLI, "watch", "--interval", str(interval_s), "--format", "json", **options)
        return lambda: json.loads(self.line_from(process))
