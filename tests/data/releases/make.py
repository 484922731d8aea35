#!/usr/bin/env python3
"""Has a release store one small file of each kind, and notes what that release reads in them.

usage: make.py PATH/TO/turboscope-cli FOLDER

Run it once for each release, with a build of that release. tests/cli/test_releases.py asks today's program the same.
"""

import json
import os
import pathlib
import shutil
import subprocess
import sys

DEMO = "--demo i5-650"
MAKE = [
    f"record {DEMO} --interval 0.2 --count 4 -o recording.tscope",
    f"capture {DEMO} -o capture.txt",
    f"experiment experiment.toml {DEMO} -o result.tscope",
    f"experiment turbo-ladder {DEMO} --runs 2 --seed 1 -o ladder.tscope",
    f"experiment {DEMO} --vary turbo=on,off --runs 2 --seed 1",
]
ASK = [
    "export recording.tscope",
    "explain recording.tscope",
    "info --machine capture.txt",
    "knobs --machine capture.txt",
    "explain --machine capture.txt",
    "compare result.tscope",
    "compare ladder.tscope",
]

# The first release had no searches, wakers or labels.
MAKE_WITH_TUNE = [
    f"record {DEMO} --interval 0.6 --count 3 --wakers -o wakers.tscope",
    "tune --demo hybrid --cpus 0 --vary turbo=on,off --goal energy --seed 1 -o search.tscope",
    "results result.tscope --label before --note dusty",
]
ASK_WITH_TUNE = ["wakers wakers.tscope", "compare search.tscope", "compare recording.tscope wakers.tscope"]

# These came with 0.2.0.
MAKE_WITH_CHECKUP = [
    "checkup --demo laptop --sustain 16 --label mine -o checkup.tscope",
    "tune --goal idle --demo desktop --allow link-l1 --seed 1 -o idle-search.tscope",
    "record --demo desktop --interval 0.5 --count 2 -o programs.tscope",
    "capture --demo laptop -o laptop.txt",
]
ASK_WITH_CHECKUP = ["compare checkup.tscope", "tune idle-search.tscope", "programs programs.tscope", "info --machine laptop.txt"]


def main(program: pathlib.Path, folder: pathlib.Path) -> None:
    def run(command: str) -> str:
        environment = {**os.environ, "XDG_DATA_HOME": str(folder / "data")}
        return subprocess.check_output([str(program), *command.split()], cwd=folder, env=environment, text=True)

    folder.mkdir()
    subcommands = run("--help").split()
    has_tune, has_checkup = "tune" in subcommands, "checkup" in subcommands
    plan = run(f"experiment {DEMO} --vary turbo=on,off --vary threads=1,2 --runs 3 --warmup 0 --seed 1 --dry-run")
    (folder / "experiment.toml").write_text(plan)
    for command in MAKE + (MAKE_WITH_TUNE if has_tune else []) + (MAKE_WITH_CHECKUP if has_checkup else []):
        run(command)
    # Its links hold the full paths of this checkout.
    shutil.rmtree(folder / "data/turboscope/result-links", ignore_errors=True)
    with open(folder / "answers.jsonl", "w", encoding="utf-8") as answers:
        for command in ASK + (ASK_WITH_TUNE if has_tune else []) + (ASK_WITH_CHECKUP if has_checkup else []):
            lines = [json.loads(line) for line in run(f"{command} --format json").splitlines()]
            for line in lines:
                line.pop("file", None)  # A check-up gives its full path.
            print(json.dumps({"command": command, "lines": lines}, separators=(",", ":")), file=answers)


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]).resolve(), pathlib.Path(sys.argv[2]).resolve())
