"""The presets that change settings."""

import sys

from guest import IDLE_STATES, GuestTest

DEPTHS = len(set(IDLE_STATES) - {"POLL"})


class Experiments(GuestTest):
    def run_preset(self, name, runs, seconds):
        sets = self.cli_json("experiment", name, "--runs", str(runs), "--duration", str(seconds), "--settle", "0",
                             "--warmup", "0", "-o", f"/run/{name}.tscope")["sets"]
        self.assertEqual({each["n"] for each in sets}, {runs})
        self.assert_put_back()
        return sets

    def test_clocksource_finds_tsc_well_ahead_of_hpet(self):
        sets = self.run_preset("clocksource", 4, 0.2)
        tsc, hpet = (next(each["median"] for each in sets if name in each["name"]) for name in ("tsc", "hpet"))
        print(f"calls a second: tsc {tsc:.3g}, hpet {hpet:.3g} ... ", end="", file=sys.stderr)
        self.assertGreater(tsc, 2 * hpet)

    def test_idle_depth(self):
        self.assertEqual(len(self.run_preset("idle-depth", 2, 0.05)), DEPTHS)

    def test_turbo_or_latency(self):
        self.assertEqual(len(self.run_preset("turbo-or-latency", 2, 0.05)), 2 * DEPTHS)

    def test_wake_cost(self):
        self.assertEqual(len(self.run_preset("wake-cost", 2, 0.05)), 3 * DEPTHS)
