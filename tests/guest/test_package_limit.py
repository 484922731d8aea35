"""In a boot whose firmware has locked the package's limit at PC2."""

from guest import as_user, read_msr, run
from package_sleep import SleepTest, causes_in, deepest_in, turbostat_output
from planted import eventually


class LockedAtPc2(SleepTest):
    def test_the_tools_see_the_limit_and_the_lock_holds(self):
        run("wrmsr", "0xe2", "8")
        self.assertEqual(read_msr(0, 0xe2), 0x8001)
        self.assertIn("(locked, pkg-cstate-limit=1 (pc2))", turbostat_output())
        self.assert_tools_see("PC2")

    def test_our_shares_are_turbostats(self):
        self.assert_shares_agree_with_turbostat("PC2")

    def test_the_limit_is_found(self):
        def look():
            answer = self.explain_idle()
            self.assertEqual((answer["sleep"]["state"], deepest_in(answer), causes_in(answer)),
                             ("shallow", "PC2", ["package-limit"]), answer)
            self.assertEqual(answer["states"]["package-limit"], "found")

        eventually(look)

    def test_without_privilege_it_is_not_ruled_out(self):
        answer = self.explain_idle(**as_user("nobody"))
        self.assertEqual(answer["states"]["package-limit"], "not-checked", answer)
        self.assertNotEqual(answer["sleep"]["state"], "normal", answer)

    def test_only_turbostats_paste_shows_the_limit(self):
        turbostat, powertop = self.assert_pastes_say("shallow", "PC2")
        self.assertEqual(causes_in(turbostat)[0], "package-limit", turbostat)
        self.assertIn({"cause": "package-limit", "state": "not-checked"},
                      [{key: check[key] for key in ("cause", "state")} for check in powertop["checks"]])
