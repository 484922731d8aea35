"""Exact clocks without a password: the installed reader, under the real polkit."""

import json
import os
import shutil
import time
from pathlib import Path

from guest import CLI, CPU, HELPER, READER, GuestTest, as_user, living, read, run, unpack, wait_until, write
from polkit import PolkitTest

ALLOWED, OTHER = "daemon", "bin"
INSTALLED_CLI, INSTALLED_READER = "/usr/bin/turboscope-cli", "/usr/libexec/turboscope-reader"
POLICIES = Path(__file__).parent / "../../packaging/desktop"
ENERGY_QUERIES = "counters\t3 0 0\t4 0 0\t7 0 0\t6 0 1553"  # Of a core, a package, a zone, and register 0x611.


def install():
    shutil.copy(CLI, INSTALLED_CLI)
    for program in (HELPER, READER):
        shutil.copy(program, "/usr/libexec")
    for policy in POLICIES.glob("*.policy.in"):
        text = policy.read_text().replace("@CMAKE_INSTALL_FULL_LIBEXECDIR@", "/usr/libexec")
        Path("/usr/share/polkit-1/actions", policy.stem).write_text(text)


class Reader(PolkitTest):
    @classmethod
    def setUpClass(cls):
        install()
        # Nobody has a seat here, so the rule stands in for one. The other user gets the policy's own answer.
        cls.start_polkit(f'if (action.id == "org.turboscope.reader" && subject.user == "{ALLOWED}") return polkit.Result.YES;')

    def usable_sources(self, user, program=INSTALLED_CLI, **options):
        done = run(program, "info", "--format", "json", **as_user(user), **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.machine = json.loads(done.stdout)
        return {source["name"] for source in self.machine["sources"] if source["usable"]} & {"perf", "msr", "energy"}

    def watch_as(self, user, interval_s):
        process = self.start(INSTALLED_CLI, "watch", "--interval", str(interval_s), "--format", "json", **as_user(user))
        return lambda: json.loads(self.line_from(process))

    def test_an_allowed_user_gets_the_counters_and_the_ladder_but_no_watts(self):
        self.assertEqual(self.usable_sources(ALLOWED), {"perf", "msr"})
        self.assertFalse(self.machine["privileged"])
        self.assertIn('"mhz": 4400', json.dumps(self.machine))
        sample = self.watch_as(ALLOWED, 0.5)()
        cpu, package = sample["cpus"][0], sample["packages"][0]
        self.assertEqual((cpu["frequency_source"], package["watts"]), ("perf", None))
        self.assertIn("C6", cpu["reached_pct"])
        self.assertIsNotNone(package["limits"])
        self.assertGreater(package["temperature_c"], 0)

        (reader,) = living("turboscope-read")
        status = read(Path(f"/proc/{reader}/status"))
        for line in ("Uid:\t65534\t65534\t65534\t65534", "CapPrm:\t0000000000000000", "NoNewPrivs:\t1"):
            self.assertIn(line, status)
        for fd in Path(f"/proc/{reader}/fd").iterdir():
            if int(fd.name) > 2 and "perf_event" not in os.readlink(fd):
                self.assertEqual(fd.lstat().st_mode & 0o200, 0, os.readlink(fd))

    def test_it_starts_quietly_without_for_another_user_a_build_tree_or_a_user_who_declines(self):
        self.assertEqual(self.usable_sources(OTHER), set())
        self.assertEqual(self.usable_sources(ALLOWED, CLI), set())
        self.assertEqual(self.usable_sources(ALLOWED, env={**os.environ, "TURBOSCOPE_READER": "off"}), set())
        direct = run("pkexec", "--disable-internal-agent", INSTALLED_READER, "0", input="", **as_user(OTHER))
        self.assertEqual((direct.returncode, direct.stdout), (127, ""))

    def test_neither_user_gets_a_write(self):
        for user in (ALLOWED, OTHER):
            done = run(INSTALLED_CLI, "with", "turbo=off", "--", "true", **as_user(user))
            self.assertEqual(done.returncode, 1)
            self.assertIn("not permitted", done.stderr)
            self.assert_put_back()

    def test_asked_directly_it_gives_no_energy_no_write_and_ten_answers_a_second(self):
        requests = ["acquire", f"write 1 turbo\t{CPU}/intel_pstate/no_turbo =1 false", "wakers", ENERGY_QUERIES,
                    *["counters\t0 0 0"] * 21]
        done = run("pkexec", "--disable-internal-agent", INSTALLED_READER, "0", **as_user(ALLOWED),
                   input="".join(f"{line}\n" for line in requests))
        replies = [line.split("\t") for line in done.stdout.splitlines()[1:]]
        self.assertEqual([reply[0].split()[0] for reply in replies], ["usage"] * 3 + ["ok"] * 22)
        self.assertEqual([record.split()[1:] for record in replies[3][1:5]], [[]] * 4)
        times_s = [float(reply[1].split()[0]) for reply in replies[4:]]
        self.assertGreaterEqual(times_s[-1] - times_s[0], 1.9)
        self.assert_put_back()
        helper = run(HELPER, "--read-only", input=f"{ENERGY_QUERIES}\n").stdout.splitlines()[1].split("\t")
        self.assertEqual([len(record.split()) for record in helper[2:5]], [2] * 3, "these queries do name energy")

    def test_the_clocks_go_on_after_a_cpu_was_unplugged(self):
        next_sample = self.watch_as(ALLOWED, 0.3)
        next_sample()
        write(CPU / "cpu3/online", 0)
        write(CPU / "cpu3/online", 1)
        plugged_s = time.time()

        def cpu_3_is_counted():
            sample = next_sample()
            return sample["time"] > plugged_s + 1 and any(
                cpu["cpu"] == 3 and cpu["frequency_source"] == "perf" and cpu["busy_mhz"] for cpu in sample["cpus"])
        wait_until(cpu_3_is_counted, "CPU 3 is counted again")


class Seats(GuestTest):
    """The policy as it is shipped, under the real systemd and logind, in a process namespace of their own."""

    SESSIONS = {"active": "XDG_SEAT=seat0 XDG_VTNR=1", "inactive": "XDG_SEAT=seat0 XDG_VTNR=2", "seatless": ""}

    def write_units(self, folder, results):
        def service(name, lines, after=""):
            (folder / f"{name}.service").write_text(
                f"[Unit]\nDefaultDependencies=no\nWants={after}\nAfter={after}\n[Service]\nTimeoutSec=300\n{lines}\n")

        (folder / "dbus.socket").write_text(
            "[Unit]\nDefaultDependencies=no\n[Socket]\nListenStream=/run/dbus/system_bus_socket\n")
        service("dbus", "ExecStart=/usr/bin/dbus-daemon --system --address=systemd: --nofork --nopidfile", "dbus.socket")
        service("systemd-logind", "BusName=org.freedesktop.login1\nExecStart=/lib/systemd/systemd-logind", "dbus.service")
        service("polkit", "BusName=org.freedesktop.PolicyKit1\nExecStart=/usr/lib/polkit-1/polkitd --no-debug",
                "systemd-logind.service")
        for name in ("user@", "user-runtime-dir@"):
            service(name, "Type=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true")
        earlier = "polkit.service"
        for (name, variables), user in zip(self.SESSIONS.items(), ("daemon", "bin", "sys")):
            service(name, f"Type=oneshot\nUser={user}\nPAMName=seat-test\nEnvironment=XDG_SESSION_TYPE=tty {variables}\n"
                          f"StandardOutput=file:{results}/{name}\nExecStart={INSTALLED_CLI} info --format json", earlier)
            earlier = f"{name}.service"
        service("done", f"Type=oneshot\nExecStart=/bin/touch {results}/done", earlier)

    def test_only_the_user_at_the_active_seat_gets_the_counters(self):
        install()
        unpack("libpam-systemd")
        Path("/etc/polkit-1/rules.d/00-turboscope-test.rules").unlink(missing_ok=True)
        Path("/etc/pam.d/seat-test").write_text("auth required pam_permit.so\naccount required pam_permit.so\n"
                                                "session required pam_systemd.so\n")
        units, results = Path("/var/tmp/seat-units"), Path("/var/tmp/seat-results")
        units.mkdir()
        results.mkdir()
        self.write_units(units, results)
        system = self.start("unshare", "--pid", "--mount-proc", "--kill-child", "sh", "-c",
                            "mount -t tmpfs run /run && exec /lib/systemd/systemd --system --unit=done.service",
                            env={"container": "test", "SYSTEMD_UNIT_PATH": str(units), "SYSTEMD_GENERATOR_PATH": "/none",
                                 "PATH": os.environ["PATH"]})
        self.addCleanup(system.kill)
        wait_until(lambda: (results / "done").exists() or system.poll() is not None, "the sessions have ended")
        usable = {name: {source["name"] for source in json.loads(read(results / name))["sources"] if source["usable"]}
                  & {"perf", "msr", "energy"} for name in self.SESSIONS}
        self.assertEqual(usable, {"active": {"perf", "msr"}, "inactive": set(), "seatless": set()})
