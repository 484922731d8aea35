"""Pasted evidence, by each way in."""

from support import SOURCE, CliTest, json_lines, parse_json

PASTED = SOURCE / "tests/data/pasted"


def pasted(name):
    return (PASTED / name).read_text(encoding="utf-8")


class Pasting(CliTest):
    def test_explain_takes_a_file_standard_input_or_a_machine(self):
        for arguments in ((PASTED / "lscpu.txt",), ("-",), ("--machine", PASTED / "lscpu.txt"), ("--machine", "-")):
            done = self.cli("explain", "--format", "json", *arguments, stdin=pasted("lscpu.txt"))
            self.assertEqual(parse_json(done.stdout)["findings"][0]["cause"], "turbo-off")
            self.assertIn("read lscpu; skipped nothing", done.stderr)

    def test_files_add_up_but_two_logs_do_not(self):
        both = self.json_of("explain", PASTED / "lscpu.txt", PASTED / "cpupower-idle-info.txt")
        self.assertEqual([finding["cause"] for finding in both["findings"]], ["turbo-off", "idle-limit"])
        self.assertEqual(len(both["read"]), 2)
        refused = self.cli("explain", PASTED / "cpupower-monitor.txt", PASTED / "turbostat-summary.txt", status=1)
        self.assertIn("one at a time", refused.stderr)

    def test_info_shows_a_banner(self):
        self.assertIn("firmware-off", self.cli("info", "--machine", PASTED / "turbostat-banner-only.txt").stdout)

    def test_export_prints_logs_and_refuses_settings(self):
        for name, clocks, watts in (("turbostat-joined-names.txt", [3392, 3356, 3371, 3349], 13.46),
                                    ("turbostat-joined-figures.txt", [4100], 31.58),
                                    ("cpupower-monitor.txt", [3192, 3175, 3168, 3181], None)):
            (sample,) = json_lines(self.cli("export", "--format", "json", PASTED / name).stdout)
            self.assertEqual([cpu["busy_mhz"] for cpu in sample["cpus"]], clocks)
            self.assertEqual(sample["packages"][0]["watts"], watts)
        self.assertIn("no samples", self.cli("export", PASTED / "lscpu.txt", status=1).stderr)

    def test_a_reply_keeps_pasted_text_as_text_and_commands_as_code(self):
        paste = pasted("lscpu.txt").replace("5600X", "<img src=x> [a](b) `c`")
        reply = self.cli("explain", "--format", "markdown", "-", stdin=paste).stdout
        self.assertIn(r"\<img src=x\> \[a\](b) \`c\`", reply)
        self.assertIn("`sudo turbostat -n 1`\n", reply)
        self.assertIn("read lscpu", reply)

    def test_a_reply_names_no_local_file_and_sets_our_commands_as_code(self):
        reply = self.cli("explain", "--format", "markdown", PASTED / "sysfs-cat.txt").stdout
        self.assertNotIn("sysfs-cat", reply)
        self.assertIn("`turboscope-cli with max-mhz=3700 -- COMMAND`", reply)

    def test_info_does_not_deny_what_a_paste_leaves_out(self):
        shown = self.cli("info", "--machine", PASTED / "lscpu.txt").stdout
        self.assertRegex(shown, "Frequency driver +unknown")
        self.assertNotIn("there is no", shown)

    def test_idle_pastes_name_what_keeps_the_machine_awake(self):
        for name, cause in (("turbostat-package-stuck", "device"), ("powertop-idle-stats", "device"),
                            ("pmc-core-package-states", "device"), ("turbostat-state-unused", "idle-limit"),
                            ("powertop-overview", "wake-ups")):
            answer = self.json_of("explain", PASTED / "idle" / f"{name}.txt")
            self.assertEqual([finding["cause"] for finding in answer["findings"]], [cause], name)

    def test_idle_files_add_up_and_a_devices_name_stays_text(self):
        links = pasted("idle/lspci-cut.txt").replace("Realtek", "<img/src=x>")
        reply = self.cli("explain", "--format", "markdown", PASTED / "idle/powertop-idle-stats.txt", "-", stdin=links)
        self.assertIn("stops at PC3", reply.stdout)
        self.assertIn(r"\<img/src=x\> RTL8125", reply.stdout)
