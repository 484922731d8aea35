"""explain --idle, on the demos and on recordings of them."""

from support import SOURCE, CliTest


class ExplainIdle(CliTest):
    def test_each_demo_has_its_answer(self):
        for demo, state, cause, package in (("desktop", "shallow", "device", "PC2"), ("laptop", "normal", "unknown", "PC8"),
                                            ("server:16", "normal", "unknown", "PC6"), ("x3d", "uncounted", "unknown", None),
                                            ("i5-650", "shallow", "idle-limit", None)):
            with self.subTest(demo=demo):
                answer = self.json_of("explain", "--idle", "--demo", demo)
                self.assertEqual((answer["sleep"]["state"], answer["findings"][0]["cause"], answer["sleep"]["package_state"]),
                                 (state, cause, package))
                self.assertAlmostEqual(answer["sleep"]["seconds"], 30, delta=0.1)

    def test_the_manual_names_each_cause_and_key(self):
        answer = self.json_of("explain", "--idle", "--demo", "desktop")
        manual = (SOURCE / "docs/idle.md").read_text(encoding="utf-8")
        names = [*(check["cause"] for check in answer["checks"]), *answer["sleep"], *answer["sleep"]["suspects"][0]]
        self.assertEqual([name for name in names if f"`{name}`" not in manual], [])

    def test_a_risky_change_is_offered_with_its_risk(self):
        text = " ".join(self.cli("explain", "--idle", "--demo", "desktop").stdout.split())
        self.assertRegex(text, r"Risky to try\. The r8169.*if you accept its risk: turboscope-cli tune --goal idle --allow link-l1:10ec:8125")

    def test_a_capture_gives_the_same_suspects_and_no_claim(self):
        self.cli("capture", "--demo", "desktop", "-o", "desktop.txt")
        captured = self.json_of("explain", "--idle", "desktop.txt")
        live = self.json_of("explain", "--idle", "--demo", "desktop")
        self.assertEqual(captured["sleep"]["suspects"], live["sleep"]["suspects"])
        self.assertEqual((captured["sleep"]["state"], captured["findings"][0]["cause"]), ("uncounted", "unknown"))

    def test_a_recording_of_work_is_not_judged(self):
        self.cli("record", "--demo", "desktop", "--interval", "0.1", "--count", "3", "-o", "work.tscope")
        answer = self.json_of("explain", "--idle", "work.tscope")
        self.assertEqual((answer["sleep"]["state"], answer["ruled_out"]), ("not-idle", []))

    def test_it_cannot_be_asked_of_one_program(self):
        self.assertIn("--idle", self.cli("explain", "--idle", "--pid", "1", status=2).stderr)
