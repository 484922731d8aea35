"""The real polkit, with a rule in place of the password dialog."""

import subprocess
from pathlib import Path

from guest import PATIENCE_S, GuestTest, run, wait_until


class PolkitTest(GuestTest):
    @classmethod
    def start_service(cls, *command):
        service = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        cls.addClassCleanup(service.wait, PATIENCE_S)
        cls.addClassCleanup(service.terminate)

    @classmethod
    def start_polkit(cls, rule):
        """`rule` is the body of a function of `action` and `subject`."""
        Path("/etc/polkit-1/rules.d/00-turboscope-test.rules").write_text(
            f"polkit.addRule(function(action, subject) {{ {rule} }});")
        Path("/run/dbus").mkdir(exist_ok=True)
        cls.start_service("dbus-daemon", "--system", "--nofork", "--nopidfile")
        wait_until(Path("/run/dbus/system_bus_socket").exists, "the bus is up")
        cls.start_service("/usr/lib/polkit-1/polkitd", "--no-debug")
        has_owner = ("dbus-send", "--system", "--print-reply", "--dest=org.freedesktop.DBus", "/",
                     "org.freedesktop.DBus.NameHasOwner", "string:org.freedesktop.PolicyKit1")
        wait_until(lambda: "boolean true" in run(*has_owner).stdout, "polkitd answers")
