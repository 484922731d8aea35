"""The window's flags for a check-up."""

from support import PROGRAMS, CliTest


class CheckupWindowTest(CliTest):
    def window(self, *arguments, status=0):
        if not (PROGRAMS / "turboscope").exists():
            self.skipTest("the window is not built")
        self.env.update(QT_QPA_PLATFORM="offscreen", XDG_RUNTIME_DIR=str(self.folder))
        return self.execute([PROGRAMS / "turboscope", *arguments], status)

    def test_one_command_runs_it_and_writes_the_page_which_its_file_gives_again(self):
        self.window("--demo", "i5-650", "--checkup", "--sustain", "5", "--report", "run.md", "--screenshot", "run.png")
        self.assertIn("--sustain 5", self.read("run.md"))
        self.assertEqual((self.folder / "run.png").read_bytes()[1:4], b"PNG")
        [saved] = self.folder.glob("data/turboscope/results/*.tscope")
        self.window(saved, "--report", "again.md")
        self.assertEqual(self.read("again.md"), self.read("run.md"))
        other = self.write("other.tscope", saved.read_text(encoding="utf-8"))
        self.window(saved, other, "--report", "pair.md", "--screenshot", "pair.png")
        self.assertIn("other", self.read("pair.md"))

    def test_a_run_that_measured_nothing_writes_no_page(self):
        done = self.window("--checkup", "--duration", "0.1", "--report", "page.png", status=1)
        self.assertIn("will get hot", done.stderr)
        self.assertIn("before it had measured anything", done.stderr)
        self.assertFalse((self.folder / "page.png").exists())

    def test_what_does_not_go_with_it_is_refused(self):
        numbers = self.write("numbers.txt", "1\n2\n3\n")
        for arguments, reason in (
            (["--checkup", numbers], "needs this machine or a demo"),
            (["--demo", "i5-650", "--checkup", "--load", "integer"], "the machine to itself"),
            (["--demo", "i5-650", "--checkup", "--tab", "machine"], "its own tab"),
            (["--demo", "i5-650", "--sustain", "0"], "from 1 to 3600 seconds"),
        ):
            with self.subTest(arguments):
                self.assertIn(reason, self.window(*arguments, "--report", "page.png", status=2).stderr)
