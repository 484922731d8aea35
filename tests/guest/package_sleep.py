"""What the tests of package sleep share."""

import os
import re
import sys
import time
from pathlib import Path

from guest import CPUS, GuestTest, run, wait_until
from planted import eventually
from side_by_side import Turbostat, Watcher, stop

STATES = ("PC2", "PC3", "PC6", "PC7", "PC8", "PC9", "PC10")
ALARMS = {"package-limit", "device", "idle-limit", "gpu", "wake-ups"}


def column_of(state):
    return "Pk%pc10" if state == "PC10" else f"Pkg%{state.lower()}"


def turbostat_output():
    done = run("turbostat", "--interval", "3", "--num_iterations", "1")
    return done.stderr + done.stdout


def turbostat_summary(output):
    names, figures = re.search(r"^(Core\t.*)\n(-\t.*)$", output, re.MULTILINE).groups()
    return dict(zip(names.split()[2:], map(float, figures.split()[2:])))


def powertop_report():
    run("powertop", "--time=3", "--csv=/run/powertop.csv")
    return Path("/run/powertop.csv").read_text()


def powertop_shares(report):
    return {state.upper(): float(share) for state, share in re.findall(r"\((pc\d+)\); *([\d.]+)%", report)}


def causes_in(explanation):
    return [finding["cause"] for finding in explanation["findings"]]


def deepest_in(explanation):
    return explanation["sleep"]["package_state"]


class SleepTest(GuestTest):
    def explain_idle(self, **options):
        explanation = self.cli_json("explain", "--idle", "--duration", "5", **options)
        explanation["states"] = {check["cause"]: check["state"] for check in explanation["checks"]}
        return explanation

    def assert_tools_see(self, state):
        """This tests the model, and none of our programs. Returns turbostat's watts."""
        def look():
            summary, shares = turbostat_summary(turbostat_output()), powertop_shares(powertop_report())
            for seen in ({each: summary.get(column_of(each), 0) for each in STATES}, shares):
                self.assertGreater(seen[state], 80, seen)
                self.assertEqual([seen[each] for each in STATES[STATES.index(state) + 1:] if seen[each]], [])
            return summary["PkgWatt"]

        return eventually(look)

    def assert_shares_agree_with_turbostat(self, state):
        os.sched_setaffinity(0, {0})  # The tools stay on CPU 0, so that the other core sleeps between their readings.
        self.addCleanup(os.sched_setaffinity, 0, CPUS)
        turbostat = Turbostat()
        watchers = [Watcher(turbostat, "--source", source) for source in ("perf", "msr")]
        try:
            wait_until(lambda: turbostat.readings and all(each.samples_since(0) for each in watchers), "all have printed")
            start_s = time.time()
            spans = [watcher.span_since(start_s) for watcher in watchers]
        finally:
            stop(turbostat, *watchers)
        for span in spans:
            # turbostat leaves out the states past the firmware's limit, where we may only give 0.
            for each in span.samples[0]["packages"][0]["reached_pct"]:
                ours = span.ours(lambda sample: sample["packages"][0]["reached_pct"][each])
                low, high = span.share(0, column_of(each)) if column_of(each) in turbostat.readings[0][0] else (0, 0)
                self.assertTrue(low - 2 <= ours <= high + 2, f"{each}: watch has {ours:.2f}, turbostat {low:.2f} to {high:.2f}")
                if each == state:
                    print(f"{each} {ours:.1f}%, turbostat {low:.1f} to {high:.1f} ... ", end="", file=sys.stderr)
            self.assertGreater(span.ours(lambda sample: sample["packages"][0]["reached_pct"][state]), 30)

    def assert_pastes_say(self, sleep_state, deepest):
        """Returns what turbostat's output and powertop's report are answered with."""
        def look():
            answers = [self.cli_json("explain", "-", input=paste) for paste in (turbostat_output(), powertop_report())]
            for answer in answers:
                self.assertEqual((answer["sleep"]["state"], deepest_in(answer)), (sleep_state, deepest), answer)
            return answers

        return eventually(look)
