"""What the tests of the explainer share."""

from guest import GuestTest, as_user

# None of these may be named in a healthy guest with one busy core.
FAULTS = {"turbo-off", "frequency-cap", "governor", "epp", "idle-limit", "power-limit", "current-limit", "thermal",
          "platform", "active-cores", "e-core"}


class CauseTest(GuestTest):
    def load(self, *cpus):
        for cpu in cpus:
            self.line_from(self.start("taskset", "-c", str(cpu), "sh", "-c", "echo; while :; do :; done"))

    def explain(self, user="root"):
        explanation = self.cli_json("explain", **as_user(user))
        explanation["states"] = {check["cause"]: check["state"] for check in explanation["checks"]}
        return explanation

    def assert_named_first(self, cause, without_privilege=("found",)):
        """Returns root's first finding, and what an ordinary user is told, which must be one of those states."""
        as_root = self.explain()
        self.assertEqual(as_root["findings"][0]["cause"], cause, as_root)
        as_nobody = self.explain("nobody")
        self.assertIn(as_nobody["states"][cause], without_privilege, as_nobody)
        if as_nobody["states"][cause] == "found":
            self.assertEqual(as_nobody["findings"][0]["cause"], cause, as_nobody)
        return as_root["findings"][0], as_nobody
