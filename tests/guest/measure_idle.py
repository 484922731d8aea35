"""Not a test: counts the wake-ups that `explain --idle` and powertop add, for tests/benchmarks/peers.py, as a line of JSON."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from devices import DeviceTest
from guest import CLI, CPU, PATIENCE_S, living_helpers, read

WATCHED_S = 30
# Longer than either program runs, so that its start, its end and whatever it leaves the kernel to do all count.
COUNTED_S = 40
# While both only wait. Emulation makes starting dear, so this shows how much of the difference is not from that.
MIDDLE_S = (12, 27)
ROUNDS = 5
# Every sleep of every CPU, without POLL, which is none.
COUNTERS = sorted(CPU.glob("cpu*/cpuidle/state[1-9]/usage"))


def commands(seconds):
    """powertop measures for one second before the time that it is given."""
    return {"nothing": ("sleep", str(seconds)),
            "ours": (CLI, "explain", "--idle", "--duration", str(seconds)),
            "powertop": ("powertop", "--quiet", f"--time={seconds - 1}", "--csv=/run/powertop.csv")}


def wake_ups_with(command):
    """In all, and in the middle."""
    def count_at(seconds):
        time.sleep(max(start_s + seconds - time.monotonic(), 0))
        return sum(int(read(counter)) for counter in COUNTERS)

    start_s = time.monotonic()
    first = count_at(0)
    with open("/run/output", "w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd="/run")
    second, third, last = map(count_at, (*MIDDLE_S, COUNTED_S))
    assert process.poll() == 0 and not living_helpers(), Path("/run/output").read_text()
    return last - first, third - second


class Measure(DeviceTest):
    def test_on_an_idle_machine(self):
        # The first use of a file fetches it from the host, which takes interrupts.
        for command in commands(3).values():
            subprocess.run(command, capture_output=True, cwd="/run", timeout=PATIENCE_S, check=True)
        order = list(commands(WATCHED_S).items())
        counts = {name: [] for name, _ in order}
        for _ in range(ROUNDS):
            for name, command in order:
                counts[name].append(wake_ups_with(command))
            order.append(order.pop(0))
            print("wake-ups in all and in the middle:", {name: rounds[-1] for name, rounds in counts.items()}, file=sys.stderr)
        print(json.dumps({name: statistics.median(in_all for in_all, _ in rounds) for name, rounds in counts.items()}))
