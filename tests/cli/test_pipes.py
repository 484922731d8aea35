"""Pipes are read as their data comes, and a wait on a silent one can always be ended."""

import os
import signal
import subprocess

from support import PATIENCE_S, PROGRAMS, SOURCE, CliTest, json_lines

RECORDING = SOURCE / "tests/data/version-1.tscope"


class Pipes(CliTest):
    def setUp(self):
        super().setUp()
        self.fifo = self.folder / "fifo"
        os.mkfifo(self.fifo)

    def window(self, *arguments):
        if not (PROGRAMS / "turboscope").exists():
            self.skipTest("the window is not built")
        self.env.update(QT_QPA_PLATFORM="offscreen", XDG_RUNTIME_DIR=str(self.folder))
        self.execute([PROGRAMS / "turboscope", *arguments])

    def test_files_are_written_though_the_display_is_dead(self):
        if not (PROGRAMS / "turboscope").exists():
            self.skipTest("the window is not built")
        self.env = {name: value for name, value in self.env.items() if name not in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY")}
        self.env.update(DISPLAY="no server", XDG_RUNTIME_DIR=str(self.folder))
        for option in ("--report", "--screenshot"):
            with self.subTest(option):
                self.execute([PROGRAMS / "turboscope", RECORDING, option, option[2:] + ".png"])
                self.assertEqual((self.folder / (option[2:] + ".png")).read_bytes()[1:4], b"PNG")

    def test_a_report_counts_the_wakers_that_it_is_asked_for(self):
        self.window("--demo", "desktop", "--duration", "3", "--report", "live.md", "--part", "wakers")
        self.assertIn("audio-mixer", self.read("live.md"))
        self.window(RECORDING, "--report", "old.md", "--part", "wakers")
        self.assertIn("No wakers were counted", self.read("old.md"))

    def test_a_signal_ends_the_wait(self):
        for arguments in (("experiment", "./fifo"), ("info", "--machine", "fifo")):
            with self.subTest(arguments):
                process = self.start(*arguments)
                with open(self.fifo, "wb"):  # This returns once the program has opened its end.
                    process.send_signal(signal.SIGINT)
                    self.assertIn("cancelled", process.communicate(timeout=PATIENCE_S)[1])
                self.assertEqual(process.returncode, 1)

    def test_packed_data_comes_through_a_pipe(self):
        plain = self.cli("export", "--format", "json", RECORDING).stdout
        piped = self.execute(["sh", "-c", 'gzip -c "$0" | turboscope-cli export --format json -', RECORDING]).stdout
        self.assertGreater(len(json_lines(plain)), 0)
        self.assertEqual(piped, plain)

    def test_the_window_reports_on_a_fifo(self):
        with subprocess.Popen(["cp", RECORDING, self.fifo]) as writer:
            try:
                self.window("fifo", "--report", "piped.txt")
            finally:
                writer.kill()
        self.window(RECORDING, "--report", "plain.txt")
        self.assertEqual(self.read("piped.txt"), self.read("plain.txt").replace(RECORDING.name, "fifo"))

    def test_the_window_compares_numbers_from_a_pipe(self):
        numbers = SOURCE / "tests/data/pasted/go-bench.txt"
        with subprocess.Popen(["cp", numbers, self.fifo]) as writer:
            try:
                self.window("fifo", "--report", "piped.txt")
            finally:
                writer.kill()
        self.assertIn("fifo: read 10 runs of ns/op", self.read("piped.txt"))

    def test_the_windows_duration_ends_the_wait_for_a_writer(self):
        self.window("fifo", "--duration", "0.2", "--screenshot", "out.png")
        self.assertTrue((self.folder / "out.png").read_bytes().startswith(b"\x89PNG"))
