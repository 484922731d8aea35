"""`watch` against turbostat over the same seconds, for each source that the silicon guests offer.

Three things cannot be held to the bounds here:
- The probe measures the emulator and not the modelled clock, and `cppc` is used only where it agrees with the probe.
- An idle CPU's busy clock rests on the moments in which the tools woke it. Its average clock is held to 1% of the base
  clock, where the loaded CPU's clocks are held to 1% of themselves.
- Without MPERF the busy share is that of /proc/stat, which misses most of the time spent entering and leaving idle.
  Under emulation that is several points, so those sources' shares are held only on the loaded CPU.
"""

import json
import os
import subprocess
import sys
import time

from guest import BOOT, CPU, CPUS, IDLE_STATES, POWERCAP, GuestTest, as_user, policy, read, wait_until, write
from side_by_side import Turbostat, Watcher, stop

INTEL = BOOT != "amd"
BASE_MHZ = 3600
FIRST_OF_CORE = [int(read(CPU / f"cpu{cpu}/topology/thread_siblings_list")[0]) for cpu in CPUS]
THROUGH_HELPER = {"env": {**os.environ, "SUDO_UID": "65534", "SUDO_GID": "65534"}}

# How each `watch` is started, and the source that it must then name for a busy CPU.
WATCHERS = {
    "perf": (["--source", "perf"], {}, "perf"),
    "msr": (["--source", "msr"], {}, "msr"),
    "helper": ([], THROUGH_HELPER, "perf"),
    "kernel": (["--source", "kernel"], {}, "kernel"),
    "unprivileged": ([], as_user("nobody"), "kernel"),
}
WITH_COUNTERS = ("perf", "msr", "helper")

# Debian 12's turbostat is given two registers that it does not know: the uncore's clock, which it has only from a
# driver that does not load here, and Alder Lake's C1 counter, which later releases read for CPU%c1.
UNCORE = ["--add", "msr0x621,u32,package,raw,UncRatio"]
ADDED_COLUMNS = {"intel": UNCORE, "hybrid": [*UNCORE, "--add", "msr0x660,u64,core,percent,Reg%c1"], "amd": []}


def cpu_figure(cpu, name, state=None):
    return lambda sample: sample["cpus"][cpu][name][state] if state else sample["cpus"][cpu][name]


def package_figure(name, state=None):
    return lambda sample: sample["packages"][0][name][state] if state else sample["packages"][0][name]


class SiliconTest(GuestTest):
    def load(self, cpu):
        """Returns once the CPU is busy."""
        process = self.start("taskset", "-c", str(cpu), "sh", "-c", "echo; while :; do :; done")
        self.line_from(process)
        return process


class AgainstTurbostat(SiliconTest):
    def start_tools(self):
        # The tools stay on CPU 0, so that the other cores sleep between their readings.
        os.sched_setaffinity(0, {0})
        self.addCleanup(os.sched_setaffinity, 0, CPUS)
        self.turbostat = Turbostat(*ADDED_COLUMNS[BOOT])
        self.addCleanup(stop, self.turbostat)
        self.watchers = {name: Watcher(self.turbostat, *arguments, **options)
                         for name, (arguments, options, _) in WATCHERS.items()}
        self.addCleanup(stop, *self.watchers.values())
        wait_until(lambda: self.turbostat.readings and all(each.samples_since(0) for each in self.watchers.values()),
                   "every tool has printed")

    def measure(self):
        start_s = time.time()
        return {name: watcher.span_since(start_s) for name, watcher in self.watchers.items()}

    def agree(self, kind, ours, theirs, bound, one=1):
        """`ours` is within `bound` times `one` of turbostat's range. The worst of each kind is printed."""
        low, high = theirs
        miss = max(low - ours, ours - high, 0) / one
        self.worst[kind] = tuple(map(max, self.worst.get(kind, (0, 0)), (miss, (high - low) / one)))
        self.assertLessEqual(miss, bound, f"{kind}: watch has {ours:.2f}, turbostat {low:.2f} to {high:.2f}")

    def within_points(self, kind, ours, theirs):
        self.agree(f"{kind} points", ours, theirs, 2)

    def within_percent(self, kind, ours, theirs, percent, of=None):
        self.agree(f"{kind} %", ours, theirs, percent, (of or theirs[1]) / 100)

    def check_shares(self, name, span, cpus=CPUS):
        for cpu in cpus:
            with self.subTest(watch=name, cpu=cpu):
                self.within_points("busy", span.ours(cpu_figure(cpu, "busy_pct")), span.share(cpu, "Busy%"))
                states = IDLE_STATES[1:]  # MPERF counts POLL as busy.
                ranges = span.requested_shares(cpu, [state.replace("_", "") + "%" for state in states])
                for state, theirs in zip(states, ranges):
                    self.within_points("requested", span.ours(cpu_figure(cpu, "idle_pct", state)), theirs)

    def check_counters(self, name, span):
        for cpu in CPUS:
            with self.subTest(watch=name, cpu=cpu):
                self.within_percent("any average clock", span.ours(cpu_figure(cpu, "avg_mhz")),
                                    span.bursty(cpu, "Avg_MHz"), 1, of=BASE_MHZ)
                for state in span.samples[0]["cpus"][cpu]["reached_pct"] if INTEL else ():
                    column = "Reg%c1" if (BOOT, state) == ("hybrid", "C1") else f"CPU%{state.lower()}"
                    self.within_points("reached", span.ours(cpu_figure(cpu, "reached_pct", state)),
                                       span.share(cpu if column == "CPU%c1" else FIRST_OF_CORE[cpu], column))
        for state in span.samples[0]["packages"][0]["reached_pct"] if INTEL else ():
            with self.subTest(watch=name, state=state):
                self.within_points("reached", span.ours(package_figure("reached_pct", state)),
                                   span.share(0, "Pk%pc10" if state == "PC10" else f"Pkg%{state.lower()}"))

    def check_package(self, name, span, loaded):
        with self.subTest(watch=name):
            self.within_percent("watts", span.ours(package_figure("watts")),
                                (span.steady if loaded else span.bursty)(0, "PkgWatt"), 3)
            if INTEL:
                self.within_points("power-limited", span.ours(package_figure("power_limited_pct")),
                                   span.share(0, "PKG_%"))

    def check_busy_cpu(self, name, span, cpu):
        with self.subTest(watch=name, cpu=cpu):
            self.assertEqual({sample["cpus"][cpu]["frequency_source"] for sample in span.samples}, {WATCHERS[name][2]})
            self.assertGreater(span.steady(cpu, "Busy%")[1], 95)
            self.within_percent("busy clock", span.ours(cpu_figure(cpu, "busy_mhz"), cpu_figure(cpu, "busy_pct")),
                                span.steady(cpu, "Bzy_MHz"), 1)
            self.within_percent("average clock", span.ours(cpu_figure(cpu, "avg_mhz")), span.steady(cpu, "Avg_MHz"), 1)
            if not INTEL:
                self.within_percent("core watts", span.ours(cpu_figure(cpu, "core_watts")),
                                    span.steady(FIRST_OF_CORE[cpu], "CorWatt"), 3)

    def check_kernel_clock(self, spans, cpu):
        # If the host stalls even a busy CPU for 20 ms, the kernel gives the policy's floor. Hardware has no such stall.
        floor_mhz = int(read(policy(cpu, "scaling_min_freq"))) / 1000
        measured = [(span, sample["cpus"][cpu]) for span in spans.values() for sample in span.samples
                    if sample["cpus"][cpu]["busy_mhz"] != floor_mhz]
        self.assertTrue(measured)
        for span, figures in measured:
            # Left to choose, `watch` takes CPPC on a host whose real clock happens to be near the modelled one.
            free_choice = not INTEL and span is not spans["kernel"]
            self.assertIn(figures["frequency_source"], ("kernel", "cppc") if free_choice else ("kernel",))
            self.within_percent("kernel's busy clock", figures["busy_mhz"], span.steady(cpu, "Bzy_MHz"), 1)
            self.within_percent("kernel's average clock", figures["avg_mhz"], span.steady(cpu, "Avg_MHz"), 1)

    def check_machine(self, spans, loaded=False):
        for name, span in spans.items():
            if name in WITH_COUNTERS:
                self.check_shares(name, span)
                self.check_counters(name, span)
            if name != "unprivileged":
                self.check_package(name, span, loaded)

    def check_steady_load(self, spans):
        self.check_machine(spans, loaded=True)
        for name, span in spans.items():
            self.check_shares(name, span, [1])
        for name in WITH_COUNTERS:
            self.check_busy_cpu(name, spans[name], 1)
        self.check_kernel_clock({name: span for name, span in spans.items() if name not in WITH_COUNTERS}, 1)
        for name in WITH_COUNTERS if INTEL else ():
            # The uncore's clock is of one instant, so it must be one of those that turbostat saw in these seconds.
            readings = self.turbostat.readings[spans[name].starts[1]:spans[name].ends[1]]
            for sample in spans[name].samples:
                self.assertIn(sample["packages"][0]["uncore_mhz"], {100 * rows[0]["UncRatio"] for rows in readings})

    def check_limited_load(self, spans):
        self.check_machine(spans, loaded=True)
        for name, span in spans.items():
            self.check_shares(name, span, [2])
        for name in WITH_COUNTERS:
            self.check_busy_cpu(name, spans[name], 2)
            if INTEL:
                self.assertGreater(spans[name].samples[-1]["packages"][0]["power_limited_pct"], 50)

    def test_idle_then_at_a_steady_clock_then_at_a_limit(self):
        # The three share one start of the tools, which is slow under emulation.
        self.start_tools()
        idle = self.measure()

        # The kernel's clock is that of one tick. Below the all-core step, it does not matter which cores are awake then.
        for cpu in CPUS:
            policy(cpu, "scaling_max_freq").write_text("4200000")
        load = self.load(1)
        steady = self.measure()
        load.terminate()

        # CPU 2 is on another core, which on `hybrid` is an E-core. AMD has no power limit to set.
        if INTEL:
            write(POWERCAP / "intel-rapl:0/constraint_0_power_limit_uw", 7_000_000)
        load = self.load(2)
        limited = self.measure()
        load.terminate()
        stop(self.turbostat, *self.watchers.values())

        for state, check, spans in (("idle", self.check_machine, idle),
                                    ("steady", self.check_steady_load, steady),
                                    ("limited", self.check_limited_load, limited)):
            self.worst = {}
            with self.subTest(state=state):
                check(spans)
            print(f"\n  {state}:", "; ".join(f"{kind} {miss:.2f} outside a range of {width:.2f}"
                                            for kind, (miss, width) in self.worst.items()), end="", file=sys.stderr)


class AgainstTheKernel(SiliconTest):
    def test_idle_misses_lie_between_the_kernels_counts_inside_and_around_the_interval(self):
        def counts(lines):
            return {name: sum(int(line.rpartition(":")[2]) for line in lines if f"/{name}:" in line)
                    for name in ("above", "below")}

        dump = f"grep . {CPU}/cpu0/cpuidle/state[1-9]/above {CPU}/cpu0/cpuidle/state[1-9]/below"  # Without POLL.
        naps = "for i in 1 2 3 4 5 6 7 8; do sleep 0.02; done"
        first = subprocess.getoutput(dump)
        result = self.cli("watch", "--interval", "60", "--format", "json", "--", "sh", "-c",
                          f"{dump}; echo --; {naps}; {dump}", **as_user("nobody"))
        dumps = [counts(text.splitlines()) for text in (first, *result.stderr.split("--\n"), subprocess.getoutput(dump))]
        sample = json.loads(result.stdout)
        cpu = sample["cpus"][0]
        for name, figure in (("above", "idle_too_deep_pct"), ("below", "idle_too_shallow_pct")):
            ours = cpu[figure] / 100 * cpu["wake_ups_per_s"] * sample["interval"]
            self.assertLessEqual(dumps[2][name] - dumps[1][name] - 1, ours, name)
            self.assertLessEqual(ours, dumps[3][name] - dumps[0][name] + 1, name)

    def test_the_helper_offers_the_msr_device(self):
        usable = {source["name"]: source["usable"] for source in self.cli_json("info", **THROUGH_HELPER)["sources"]}
        self.assertEqual([usable[name] for name in ("perf", "msr", "energy")], [True, True, True])
