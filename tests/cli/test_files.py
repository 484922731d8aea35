"""Captures and recordings read back as they were written."""

import signal
import socket

from support import PATIENCE_S, QUICK_SAMPLES, CliTest, json_lines


class Captures(CliTest):
    def test_reads_back_to_the_same_info(self):
        for machine in ((), ("--demo", "i5-650"), ("--demo", "hybrid")):
            with self.subTest(machine):
                self.cli("capture", "--force", "-o", "capture", *machine)
                live, captured = self.json_of("info", *machine), self.json_of("info", "--machine", "capture")
                for about_the_file in ("origin", "remark"):
                    del live[about_the_file], captured[about_the_file]
                self.assertEqual(captured, live)

    def test_leaves_out_the_host_name(self):
        values = [line.partition(":")[2].strip() for line in self.cli("capture", "-o", "-").stdout.splitlines()]
        self.assertNotIn(socket.gethostname(), values)

    def test_is_explained_from_its_settings(self):
        self.cli("capture", "--demo", "i5-650", "-o", "capture")
        self.assertEqual(self.json_of("explain", "--machine", "capture")["findings"][0]["cause"], "idle-limit")


class Recordings(CliTest):
    def exported(self, *arguments, **options):
        return json_lines(self.cli("export", "--format", "json", *arguments, **options).stdout)

    def test_export_prints_what_watch_would(self):
        recording = self.cli("record", "-o", "-", *QUICK_SAMPLES).stdout
        exported = self.exported("-", stdin=recording)
        watched = json_lines(self.cli("watch", "--format", "json", *QUICK_SAMPLES).stdout)
        self.assertEqual(len(exported), 2)
        self.assertEqual([cpu["cpu"] for cpu in exported[1]["cpus"]], [cpu["cpu"] for cpu in watched[1]["cpus"]])
        self.assertEqual(list(exported[1]["cpus"][0]), list(watched[1]["cpus"][0]))

    def test_every_sample_written_outlasts_a_stop_or_a_kill(self):
        for number, status in ((signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)):
            name = f"{number.name}.tscope"
            recorder = self.start("record", "--interval", "0.05", "-o", name)
            self.wait_until(lambda: self.read(name).count('"sample"') >= 3)
            recorder.send_signal(number)
            self.assertEqual(recorder.wait(PATIENCE_S), status)
            self.assertEqual(len(self.exported(name)), self.read(name).count('"sample"'))

    def test_a_cut_record_is_left_out_with_a_warning(self):
        recording = self.cli("record", "-o", "-", *QUICK_SAMPLES).stdout
        done = self.cli("export", "--format", "json", self.write("cut.tscope", recording[: recording.rindex('"sample"') + 20]))
        self.assertEqual(len(json_lines(done.stdout)), 1)
        self.assertIn("cut.tscope", done.stderr)

    def test_is_explained_under_its_own_settings(self):
        self.cli("record", "--demo", "i5-650", "-o", "demo.tscope", *QUICK_SAMPLES)
        explanation = self.json_of("explain", "demo.tscope")
        self.assertEqual((explanation["findings"][0]["cause"], explanation["simulated"]), ("idle-limit", True))
