"""The window watches this machine through a real ssh and sshd, with a relay between them that can be cut."""

import contextlib
import os
import pathlib
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest

PROGRAMS = pathlib.Path(os.environ["TURBOSCOPE_BIN"])
PATIENCE_S = 60


class Relay:
    """Gives each connection an sshd of its own, as inetd does, so that the sshd opens no port."""

    def __init__(self, server):
        self.server, self.down, self.links, self.tries = server, False, [], 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                link = self.listener.accept()[0]
                self.tries += 1
                if self.down:
                    link.close()
                else:
                    self.links.append((link, subprocess.Popen(self.server, stdin=link, stdout=link)))

    def cut(self):
        self.down = True
        while self.links:
            link, sshd = self.links.pop()
            with contextlib.suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            link.close()
            sshd.wait(PATIENCE_S)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()


class Connect(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="turboscope-")
        self.addCleanup(scratch.cleanup)
        self.folder = folder = pathlib.Path(scratch.name)
        for name in ["host_key", "user_key"]:
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
        self.write("passwd", f"tester:*:0:0::{folder}:/bin/bash\nsshd:*:65534:65534::/run/sshd:/bin/false\n")
        self.write("banner", "Authorised use only.\n")
        self.write(".bashrc", "printf 'Welcome, without a line ending'\n")
        self.write_server_config(f"{PROGRAMS}:/usr/bin:/bin")
        # sshd needs a user and a folder of its own, which it gets in a mount namespace.
        set_up = 'mount --bind "$0/passwd" /etc/passwd && mount -t tmpfs run /run && mkdir -m 755 /run/sshd && exec "$@"'
        sshd = [shutil.which("sshd"), "-i", "-f", folder / "sshd_config", "-E", folder / "sshd.log"]
        self.relay = Relay(["unshare", "--mount", "sh", "-c", set_up, folder, *sshd])
        self.addCleanup(self.relay.close)

        self.write("known_hosts", f"[127.0.0.1]:{self.relay.port} {(folder / 'host_key.pub').read_text()}")
        self.write(
            "config",
            f"Host box\nUser tester\nPort {self.relay.port}\nRemoteCommand tmux attach\nRequestTTY force\n"
            f"Host *\nHostName 127.0.0.1\nIdentityFile {folder}/user_key\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/known_hosts\n",
        )
        # ssh finds its configuration through the password file, whatever HOME says.
        self.write("ssh", f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n').chmod(0o755)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def write_server_config(self, path):
        self.write(
            "sshd_config",
            f"HostKey {self.folder}/host_key\nAuthorizedKeysFile {self.folder}/user_key.pub\nStrictModes no\n"
            f"Banner {self.folder}/banner\nSetEnv PATH={path}\n",
        )

    def window(self, *arguments):
        environment = {"PATH": f"{self.folder}:/usr/bin:/bin", "HOME": self.folder, "XDG_RUNTIME_DIR": self.folder, "LANG": "C.UTF-8"}
        environment.update({name: os.environ[name] for name in ["DISPLAY", "XAUTHORITY"]})
        words = [PROGRAMS / "turboscope", "--screenshot", "window.png", "--report", "report.txt", *arguments]
        process = subprocess.Popen(words, cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def failure(self, *arguments, status=1):
        window = self.window(*arguments)
        errors = window.communicate(timeout=PATIENCE_S)[1]
        self.assertEqual(window.returncode, status, errors)
        return errors

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.05)

    def recorders(self):
        """How many writes each turboscope-cli that our sshd started has made."""
        writes = []
        for process in pathlib.Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").samefile(self.folder) and (process / "exe").readlink().name == "turboscope-cli":
                    writes.append(int(re.search(r"syscw: (\d+)", (process / "io").read_text())[1]))
        return writes

    def wait_for_samples(self):
        self.wait_until(lambda: max(self.recorders(), default=0) > 15)

    def test_follows_through_a_dropped_link(self):
        window = self.window("--connect", "box", "--interval", "0.2", "--duration", "600", "--name-host")
        self.wait_for_samples()
        self.relay.cut()
        self.wait_until(lambda: self.relay.tries >= 2 and not self.recorders())
        self.relay.down = False
        self.wait_for_samples()
        window.terminate()
        errors = window.communicate(timeout=PATIENCE_S)[1]
        self.assertEqual(window.returncode, 0, errors)
        report = (self.folder / "report.txt").read_text()
        self.assertIn("GHz", report)
        self.assertRegex(report, r"·\sbox\s·")
        marks = (re.search(rf"(\d+):(\d+):(\d+) +Gap: link {word}\n", report) for word in ["lost", "back"])
        lost_s, back_s = (3600 * int(mark[1]) + 60 * int(mark[2]) + int(mark[3]) for mark in marks)
        # The two tries wait for 1 s and 2 s, and the report gives whole seconds of the day.
        self.assertIn((back_s - lost_s) % 86400, range(2, 600))
        self.wait_until(lambda: not self.recorders())

    def test_a_refused_login_is_named_and_not_repeated(self):
        self.write("user_key.pub", "")
        self.assertRegex(self.failure("--connect", "box"), r"login to box failed \(.*Permission denied")
        self.assertEqual(self.relay.tries, 1)

    def test_an_unknown_host_key_is_not_accepted(self):
        self.write("known_hosts", "")
        self.assertIn("host key of box is unknown", self.failure("--connect", "box"))
        self.assertEqual((self.folder / "known_hosts").read_text(), "")

    def test_a_missing_program_is_named(self):
        self.write_server_config("/nowhere")
        self.assertIn("turboscope-cli is not installed on box", self.failure("--connect", "box"))

    def test_what_the_program_there_refuses_is_passed_on(self):
        self.write("turboscope-cli", "#!/bin/sh\necho 'the source msr cannot be used' >&2\nexit 1\n").chmod(0o755)
        self.write_server_config(self.folder)
        self.assertIn("status 1 (the source msr cannot be used)", self.failure("--connect", "box"))

    def test_a_host_is_never_an_option_or_a_command(self):
        for host in ["-oProxyCommand=touch x", "box;touch x", "$(touch x)", ""]:
            self.assertIn("is not a host", self.failure("--connect", host, status=2))
        self.assertEqual(self.relay.tries, 0)
