"""Runs Turboscope and its peers side by side, and prints Markdown tables."""

import argparse
import collections
import contextlib
import fcntl
import json
import mmap
import os
import re
import resource
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import threading
import time
from pathlib import Path

PARSER = argparse.ArgumentParser(description=__doc__)
PARSER.add_argument("build", type=Path, help="the build folder")
PARSER.add_argument("parts", nargs="*", help="the names of the parts to run, or none for all")
PARSER.add_argument("--checkups", type=int, default=10, metavar="N", help="how many check-ups to run (default: 10)")
PARSER.add_argument("--sustain", default="120", metavar="S", help="the seconds of each one's sustained load (default: 120)")
ARGUMENTS = PARSER.parse_intermixed_args()

SOURCE = Path(__file__).resolve().parents[2]
BUILD = ARGUMENTS.build
CLI, WINDOW = BUILD / "bin/turboscope-cli", BUILD / "bin/turboscope"
TOOLS = BUILD / "tests/benchmarks"
SCRATCH = tempfile.TemporaryDirectory()
GIVEN_ENVIRONMENT = dict(os.environ)
os.environ.update(HOME=SCRATCH.name, XDG_RUNTIME_DIR=SCRATCH.name, TERM="xterm", LANG="C.UTF-8")


def row(measure, ours, peer, ratio, limit):
    verdict = "met" if ratio <= limit else "**missed**"
    print(f"| {measure} | {ours} | {peer} | {ratio:.2f} | {limit:g} | {verdict} |", flush=True)


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


@contextlib.contextmanager
def running(*command, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextlib.contextmanager
def in_terminal(*command):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))

    def drain():
        with contextlib.suppress(OSError):
            while os.read(ours, 65536):
                pass

    threading.Thread(target=drain, daemon=True).start()
    with running(*command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        yield process


@contextlib.contextmanager
def display():
    """Yields the screen's pixels."""
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-fbdir", SCRATCH.name, "-noreset"]
    with running(*server, stdout=subprocess.PIPE) as xvfb:
        os.environ["DISPLAY"] = ":" + xvfb.stdout.readline().decode().strip()
        with open(Path(SCRATCH.name) / "Xvfb_screen0", "rb") as file:
            yield mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)


def status_figure(folder, name):
    return int((folder / "status").read_text().split("\n" + name + ":")[1].split()[0])


def costs(processes, seconds=30):
    """For each process: its share of a CPU in percent, and its wake-ups a second."""

    def totals(process):
        threads = list(Path(f"/proc/{process.pid}/task").iterdir())
        return (
            100 * time.clock_gettime(~process.pid << 3 | 2),  # Its CPU-time clock, which counts threads that have ended too.
            sum(status_figure(thread, "voluntary_ctxt_switches") for thread in threads),
        )

    before = [totals(process) for process in processes]
    time.sleep(seconds)
    return [[(new - old) / seconds for old, new in zip(first, totals(process))] for first, process in zip(before, processes)]


@contextlib.contextmanager
def sleeping_threads(processes):
    """So many processes of 15 threads."""
    with running(TOOLS / "sleepers", str(processes), "15", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sleepers:
        sleepers.stdout.readline()
        try:
            yield
        finally:
            sleepers.communicate()


def steady_costs():
    costs_beside_peers(crowded=False)


def crowded_costs():
    costs_beside_peers(crowded=True)


def costs_beside_peers(crowded):
    with contextlib.ExitStack() as stack:
        stack.enter_context(sleeping_threads(100 if crowded else 0))
        stack.enter_context(display())
        stack.enter_context(running("openbox"))
        stack.enter_context(running("trayer", "--edge", "bottom"))
        watch = stack.enter_context(in_terminal(CLI, "watch"))
        with_programs = stack.enter_context(in_terminal(CLI, "watch", "--programs"))
        metrics = stack.enter_context(running(CLI, "metrics", "-o", f"{SCRATCH.name}/turboscope.prom"))
        htop = stack.enter_context(in_terminal("htop", "--delay=10"))
        s_tui = stack.enter_context(in_terminal("s-tui", "--refresh-rate", "1"))
        settings = Path(SCRATCH.name, ".config/btop/btop.conf")
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("update_ms = 1000\n")
        btop = stack.enter_context(in_terminal("btop"))
        window = stack.enter_context(running(WINDOW, "--size", "1280x720"))
        demo = stack.enter_context(running(WINDOW, "--size", "1280x720", "--demo", "desktop"))
        time.sleep(2)  # Until the tray is there.
        tray = stack.enter_context(running(WINDOW, "--tray"))
        time.sleep(125)  # Until the charts are full.
        assert tray.poll() is None, "Turboscope found no tray"
        shares, wakes = zip(*costs([watch, with_programs, metrics, htop, s_tui, btop, window, demo, tray]))
        (watch_pct, programs_pct, metrics_pct, htop_pct, s_tui_pct, btop_pct, window_pct, demo_pct, tray_pct), watch_wakes = shares, wakes[0]
        if crowded:
            row("With 1,500 more threads, `watch --programs`: CPU time", f"{programs_pct:.3f}%", f"htop {htop_pct:.2f}%", programs_pct / htop_pct, 0.25)
            row("With them, plain `watch`", f"{watch_pct:.3f}%", f"htop {htop_pct:.2f}%", watch_pct / htop_pct, 0.25)
            row("With them, the window", f"{window_pct:.2f}%", f"s-tui {s_tui_pct:.2f}%", window_pct / s_tui_pct, 0.25)
            row("The same, against btop", f"{window_pct:.2f}%", f"btop {btop_pct:.2f}%", window_pct / btop_pct, 1)
            row("With them, the tray icon alone", f"{tray_pct:.3f}%", f"htop {htop_pct:.2f}%", tray_pct / htop_pct, 0.1)
            return
        row("`watch`: CPU time", f"{watch_pct:.3f}%", f"htop {htop_pct:.3f}%", watch_pct / htop_pct, 0.25)
        allowed = 2 + len(os.sched_getaffinity(0))
        row("`watch`: wake-ups a second", f"{watch_wakes:.1f}", f"{allowed} allowed", watch_wakes / allowed, 1)
        row("`metrics`, at its own default interval: CPU time", f"{metrics_pct:.3f}%", f"htop {htop_pct:.3f}%", metrics_pct / htop_pct, 0.1)
        row("Window with lanes: CPU time", f"{window_pct:.2f}%", f"s-tui {s_tui_pct:.2f}%", window_pct / s_tui_pct, 0.25)
        row("The same, against btop", f"{window_pct:.2f}%", f"btop {btop_pct:.2f}%", window_pct / btop_pct, 1)
        row("Window on the desktop demo, with the simulator's own work", f"{demo_pct:.2f}%", f"s-tui {s_tui_pct:.2f}%", demo_pct / s_tui_pct, 1)
        row("The tray icon alone: CPU time", f"{tray_pct:.3f}%", f"htop {htop_pct:.3f}%", tray_pct / htop_pct, 0.1)
        window_id = output_of("xdotool", "search", "--all", "--onlyvisible", "--pid", str(window.pid), "--name", ". Turboscope$").split()[-1]
        output_of("xdotool", "windowminimize", "--sync", window_id)
        time.sleep(2)
        (htop_pct, _), (window_pct, _) = costs([htop, window])
        row("Window minimised: CPU time", f"{window_pct:.3f}%", f"htop {htop_pct:.3f}%", window_pct / htop_pct, 0.5)


def programs():
    """Ten times the threads, with nothing else running."""
    shares, scans = [], []
    for processes in (100, 1000):
        with sleeping_threads(processes):
            scans.append(inner_benchmarks("programScan", 5)[0]["cpu_time"])
            with in_terminal(CLI, "watch", "--programs") as watch:
                time.sleep(5)
                shares.append(costs([watch])[0][0])
    row("`watch --programs` with 15,000 threads against 1,500", f"{shares[1]:.3f}%", f"{shares[0]:.3f}%", shares[1] / shares[0], 11)
    row("One scan of the programs, the same", f"{scans[1]:.2f} ms", f"{scans[0]:.2f} ms", scans[1] / scans[0], 11)
    row("One scan with 1,500 threads", f"{scans[0]:.2f} ms", "1 ms allowed", scans[0], 1)


def start_up():
    def once(screen, *command):
        spot = len(screen) - 4 * 1400 * 600 + 4 * 600  # In the middle of where the window comes.
        time.sleep(0.3)
        blank = screen[spot : spot + 400]
        start = time.monotonic()
        with running(*command, env={**os.environ, "QT_XCB_GL_INTEGRATION": "none"}) as process:
            while screen[spot : spot + 400] == blank and process.poll() is None:
                time.sleep(0.001)
            first_frame_ms = 1000 * (time.monotonic() - start)
            time.sleep(2.2)
            return first_frame_ms, status_figure(Path(f"/proc/{process.pid}"), "VmRSS") / 1024

    with display() as screen:
        runs = [once(screen, WINDOW, "--size", "1280x720") + once(screen, TOOLS / "bare_window") for _ in range(5)]
    our_ms, our_mib, bare_ms, bare_mib = (float(statistics.median(column)) for column in zip(*runs))
    row("Time to first frame", f"{our_ms:.0f} ms", f"bare window {bare_ms:.0f} ms", our_ms / bare_ms, 4)
    row("Memory", f"{our_mib:.0f} MiB", f"bare window {bare_mib:.0f} MiB", our_mib / bare_mib, 2)


def in_guest(options, script):
    """The numbers that the script prints. It finds our program in $0."""
    guest = Path(__file__).parent.parent / "guest/run-in-guest"
    done = subprocess.run([guest, *options, "--", "bash", "-c", script, CLI], env=GIVEN_ENVIRONMENT, check=True, stdout=subprocess.PIPE)
    return [float(word) for word in done.stdout.split()]


def system_calls():
    script = """calls() { strace -f -o /run/calls "$@" >/dev/null 2>&1; wc -l </run/calls; }
        for n in 2 12; do calls "$0" watch --count $n; calls turbostat --quiet --interval 1 --num_iterations $n; done"""
    for name, options, limit in [("4-CPU guest", [], 0.5), ("silicon guest's counters", ["--silicon", "intel"], 1)]:
        our_few, their_few, our_many, their_many = in_guest(options, script)
        ours, theirs = (our_many - our_few) / 10, (their_many - their_few) / 10
        row(f"`watch`: system calls an interval, {name}", f"{ours:.0f}", f"turbostat {theirs:.0f}", ours / theirs, limit)


def counters():
    script = """
        "$0" watch --source perf >/dev/null & ours=$!; turbostat --quiet --interval 1 >/dev/null & theirs=$!
        for seconds in 10 30; do sleep $seconds; cut -d ' ' -f 1 /proc/$ours/schedstat /proc/$theirs/schedstat; done
        kill $ours $theirs"""
    our_first, their_first, our_last, their_last = in_guest(["--silicon", "intel"], script)
    ours, theirs = (our_last - our_first) / 30e6, (their_last - their_first) / 30e6
    row("`watch`: CPU time an interval, silicon guest's counters", f"{ours:.1f} ms", f"turbostat {theirs:.1f} ms", ours / theirs, 1)


def measured_in_guest(boot: str, module: str) -> dict[str, float]:
    command = [str(SOURCE / "tests/guest/run-tests"), str(BUILD / "bin"), boot, module]
    return json.loads(subprocess.run(command, env=GIVEN_ENVIRONMENT, check=True, stdout=subprocess.PIPE).stdout)


def idle() -> None:
    wake_ups = measured_in_guest("intel-devices", "measure_idle")
    ours, theirs = (wake_ups[name] - wake_ups["nothing"] for name in ("ours", "powertop"))
    assert theirs > 0, f"the host is too busy to tell: {wake_ups}"
    row("`explain --idle`: wake-ups added in 30 s, guest", f"{ours:.0f}", f"powertop {theirs:.0f}", max(ours, 0) / theirs, 1)


def wakers():
    guest = measured_in_guest("plain", "measure_wakers")
    added = guest["most_added_per_s"]
    row("`wakers`: wake-ups a second added, worst of the guest's 3 idle CPUs", f"{added:.1f}", "2 allowed", max(added, 0) / 2, 1)
    ours, theirs = guest["ours_s"], guest["powertop_s"]
    row("`wakers`: CPU time for 5 s, guest", f"{ours:.2f} s", f"powertop {theirs:.2f} s", ours / theirs, 1)
    if os.geteuid() != 0:
        print("The row against perf record needs root.", file=sys.stderr)
        return

    def cpu_ms(*words):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        output_of(*words)
        return 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    # perf mounts tracefs, which a namespace of its own keeps from outlasting it.
    perf = ["unshare", "--mount", "perf"]
    offered = output_of(*perf, "list", "--raw-dump", "tracepoint").split()
    traced = re.findall(r'{"(\w+)/(\w+)"', (SOURCE / "core/helper/wake_tracer.cpp").read_text())
    events = ",".join(name for name in map(":".join, traced) if name in offered)
    record = [*perf, "record", "--all-cpus", "--no-buildid", "--event", events, "--output", f"{SCRATCH.name}/perf.data"]
    with running(sys.executable, "-c", "import time\nwhile True: time.sleep(0.002)"):
        runs = [(cpu_ms(CLI, "wakers", "--method", "trace"), cpu_ms(*record, "sleep", "5")) for _ in range(3)]
    ours, theirs = (float(statistics.median(column)) for column in zip(*runs))
    row("`wakers`: CPU time for 5 s", f"{ours:.0f} ms", f"perf record {theirs:.0f} ms", ours / theirs, 1)


def timing_overhead():
    ours, theirs = [], []
    report = Path(SCRATCH.name) / "hyperfine.json"
    for _ in range(10):
        result = output_of(CLI, "experiment", "--runs", "100", "--settle", "0", "--format", "json", "--", "/bin/true")
        ours += json.loads(result)["sets"][0]["values"]
        output_of("hyperfine", "--shell=none", "--runs", "100", "--export-json", report, "/bin/true")
        theirs += json.loads(report.read_text())["results"][0]["times"]
    our_us, their_us = 1e6 * statistics.median(ours), 1e6 * statistics.median(theirs)
    row("The time reported for `true`", f"{our_us:.0f} µs", f"hyperfine {their_us:.0f} µs", our_us / their_us, 1)


def inner_benchmarks(names, repetitions=1):
    """In the order of their arguments; with repetitions, which are interleaved, the median of each."""
    options = [f"--benchmark_filter={names}", f"--benchmark_repetitions={repetitions}", "--benchmark_format=json"]
    if repetitions > 1:
        options.append("--benchmark_enable_random_interleaving")
    results = json.loads(output_of(TOOLS / "inner_benchmarks", *options))["benchmarks"]
    results = [result for result in results if repetitions == 1 or result.get("aggregate_name") == "median"]
    return sorted(results, key=lambda result: (result["family_index"], result["per_family_instance_index"]))


def growth():
    results = inner_benchmarks("frame|sample|coldSample", 11) + inner_benchmarks("historyMemory")
    for name, measure, field, unit, limit in [
        ("frame", "A frame with 512 simulated CPUs against 8", "cpu_time", "ms", 2),
        ("coldSample", "A sample of 4096 simulated CPUs against 512", "cpu_time", "ms", 9),
        ("sample", "The same, with no other work between samples", "cpu_time", "ms", 9),
        ("historyMemory", "History after 24 simulated hours against 1, 64 CPUs", "peak_mib", "MiB", 1.2),
    ]:
        small, large = [result[field] for result in results if result["name"].startswith(name + "/")]
        row(measure, f"{large:.1f} {unit}", f"{small:.1f} {unit}", large / small, limit)
    (day,) = inner_benchmarks("dayMemory")
    early, late = day["hour_2_mib"], day["hour_24_mib"]
    row("The Monitor's heap in hour 24 of the desktop demo against hour 2", f"{late:.1f} MiB", f"{early:.1f} MiB", late / early, 1.2)


def long_recordings():
    def timed(*command):
        """Seconds by the clock and of CPU time, and the most memory in MiB."""
        start = time.monotonic()
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=no_output), 0)
        assert status == 0, command
        return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024

    no_output = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    paths = {hours: f"{SCRATCH.name}/{hours}.tscope" for hours in [2, 5, 20]}
    for hours, path in paths.items():
        with open(path, "wb") as file:
            subprocess.run([TOOLS / "long_recording", str(hours)], stdout=file, check=True)
    parse = "import json, sys, time\nlines = open(sys.argv[1]).readlines()\nstart = time.monotonic()\n"
    parse += "for line in lines: json.loads(line)\nprint(time.monotonic() - start)"
    runs = []
    for _ in range(7):
        python_s = float(output_of(sys.executable, "-c", parse, paths[2]))
        runs.append([python_s, *(figure for path in paths.values() for figure in timed(str(CLI), "explain", path))])
    python_s, short_s, short_cpu_s, _, _, _, full_mib, long_s, _, long_mib = (float(statistics.median(column)) for column in zip(*runs))
    row("`explain` on 2 hours of 64 CPUs", f"{short_s:.2f} s", f"Python's parse {python_s:.2f} s", short_s / python_s, 0.25)
    row("The same, in CPU time", f"{short_cpu_s:.2f} s", f"Python's parse {python_s:.2f} s", short_cpu_s / python_s, 0.4)
    row("`explain` on 20 hours against 2", f"{long_s:.2f} s", f"{short_s:.2f} s", long_s / short_s, 11)
    row("Its memory for 20 hours against 5", f"{long_mib:.0f} MiB", f"{full_mib:.0f} MiB", long_mib / full_mib, 1.2)
    with open(paths[2], "wb") as file:
        subprocess.run([TOOLS / "long_recording", "2", "programs"], stdout=file, check=True)
    pairs = [(timed(str(CLI), "explain", paths[2])[0], float(output_of(sys.executable, "-c", parse, paths[2]))) for _ in range(7)]
    ours_s, python_s = (float(statistics.median(column)) for column in zip(*pairs))
    row("`explain` on 2 hours that hold programs", f"{ours_s:.2f} s", f"Python's parse {python_s:.2f} s", ours_s / python_s, 0.25)


def endurance():
    stall, soak = inner_benchmarks("longestStall|soak")
    measure = "Longest stall: 512 simulated CPUs at 0.05 s, real CPUs loaded"
    row(measure, f"{stall['stall_ms']:.0f} ms", "100 ms allowed", stall["stall_ms"] / 100, 1)
    early, late = soak["early_mib"], soak["late_mib"]
    row("Heap after 220 cycles of loads, knobs and reports against 110", f"{late:.1f} MiB", f"{early:.1f} MiB", late / early, 1.05)


def latency():
    """In turns on the same two cores. A host may move a guest's CPUs at any time, so each turn has its own ratio."""
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    one_per_core = {Path(siblings.format(cpu)).read_text(): str(cpu) for cpu in sorted(os.sched_getaffinity(0))}
    cpus = list(one_per_core.values())[:2]
    if len(cpus) < 2:
        print("The row of core-to-core latency needs two cores.", file=sys.stderr)
        return
    turns = []
    for _ in range(31):
        report = json.loads(output_of("taskset", "-c", ",".join(cpus), CLI, "checkup", "--only", "latency", "--format", "json"))
        (figures,) = (part["figures"] for part in report["parts"] if part["part"] == "latency")
        turns.append((figures["median_ns"], float(output_of(TOOLS / "bare_ping_pong", *cpus))))
    our_ns, bare_ns = (float(statistics.median(column)) for column in zip(*turns))
    ratio = statistics.median(ours / bare for ours, bare in turns)
    row("Core-to-core latency, the higher against the lower", f"{our_ns:.1f} ns", f"bare loop {bare_ns:.1f} ns", max(ratio, 1 / ratio), 1.15)


def probe():
    results = json.loads(output_of(TOOLS / "probe_accuracy"))
    slowest_us = max(result["median_us"] for result in results)
    row("Probe: time for each CPU", f"{slowest_us:.0f} µs", "50 µs allowed", slowest_us / 50, 1)
    for result in results:
        error = result["median_error_pct"]
        against = f"0.5% allowed; the reference repeats within {result['reference_spread_pct']:.2f}%"
        row(f"Probe: median error, {result['load']}", f"{error:.2f}%", against, error / 0.5, 1)


def checkup() -> None:
    """How far whole check-ups of this machine differ. The efficiency part is left out, since it changes settings."""
    parts = ["idle", "ramp", "one-core", "ladder", "all-cores", "vector", "latency", "sustained"]
    states: dict[str, collections.Counter[str]] = {part: collections.Counter() for part in parts}
    values: dict[str, dict[str, list[float]]] = {part: {} for part in parts}
    for run in range(ARGUMENTS.checkups):
        printed = output_of(CLI, "checkup", "--only", ",".join(parts), "--sustain", ARGUMENTS.sustain, "--format", "json",
                            "-o", f"{SCRATCH.name}/checkup-{run}.tscope")
        for line in json.loads(printed)["parts"]:
            states[line["part"]][line["state"]] += 1
            for name, value in line["figures"].items():
                if isinstance(value, (int, float)):  # Not an unknown figure, nor a series.
                    values[line["part"]].setdefault(name, []).append(value)
    print("\n| Part | Figure | Check-ups with it | Median | Lowest | Highest |\n|---|---|--:|--:|--:|--:|")
    for part in parts:
        for name, known in values[part].items():
            spread = " | ".join(f"{value:.4g}" for value in (statistics.median(known), min(known), max(known)))
            print(f"| `{part}` | `{name}` | {len(known)} | {spread} |")
    print("\n| Part | `ok` | `attention` | `not-run` |\n|---|--:|--:|--:|")
    for part, count in states.items():
        print(f"| `{part}` | {count['ok']} | {count['attention']} | {count['not-run']} |")


if ARGUMENTS.parts != ["checkup"]:
    print("| Measure | Turboscope | Against | Ratio | At most | |\n|---|--:|--:|--:|--:|---|")
for part in [steady_costs, crowded_costs, programs, start_up, system_calls, counters, wakers, idle, timing_overhead, growth, long_recordings, endurance, latency, probe]:
    if part.__name__ in ARGUMENTS.parts or not ARGUMENTS.parts:
        part()
if "checkup" in ARGUMENTS.parts or not ARGUMENTS.parts:
    checkup()  # Last, since it prints tables of its own.
