"""What the command-line tests share. TURBOSCOPE_BIN names the folder of the programs."""

import json
import os
import pathlib
import subprocess
import tempfile
import time
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
PROGRAMS = pathlib.Path(os.environ.get("TURBOSCOPE_BIN", SOURCE / "build" / "bin")).resolve()
CLI = str(PROGRAMS / "turboscope-cli")
CPUS = sorted(os.sched_getaffinity(0))

# Only a hang takes this long, however busy the machine is.
PATIENCE_S = 120
QUICK_RUNS = ("--runs", "2", "--warmup", "0", "--settle", "0")
QUICK_SAMPLES = ("--interval", "0.05", "--count", "2")


def parse_json(text):
    """Unlike json.loads, refuses NaN and Infinity."""

    def refuse(name):
        raise ValueError(f"{name} is not JSON")

    return json.loads(text, parse_constant=refuse)


def json_lines(text):
    return [parse_json(line) for line in text.splitlines()]


class CliTest(unittest.TestCase):
    """Each test has a scratch folder, which is its working, temporary and data folder."""

    def setUp(self):
        self.use_new_folder()

    def use_new_folder(self):
        scratch = tempfile.TemporaryDirectory(prefix="turboscope-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)
        # Under sudo the program would become the calling user, who cannot enter the folder.
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("SUDO_", "DOAS_", "PKEXEC_"))}
        self.env.update(
            XDG_DATA_HOME=str(self.folder / "data"),
            TMPDIR=str(self.folder),
            PATH=f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        )

    def execute(self, words, status=0, stdin=""):
        done = subprocess.run(
            words, cwd=self.folder, env=self.env, input=stdin, capture_output=True, encoding="utf-8", timeout=PATIENCE_S
        )
        self.assertEqual(done.returncode, status, f"{words}\n{done.stdout}\n{done.stderr}")
        return done

    def cli(self, *arguments, **options):
        return self.execute([CLI, *map(str, arguments)], **options)

    def json_of(self, subcommand, *arguments):
        return parse_json(self.cli(subcommand, "--format", "json", *arguments).stdout)

    def start(self, *arguments):
        process = subprocess.Popen(
            [CLI, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def read(self, name):
        """Empty while there is no such file."""
        path = self.folder / name
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.02)

    def assert_keys(self, value, keys):
        self.assertEqual(set(keys.split()) - set(value), set())
