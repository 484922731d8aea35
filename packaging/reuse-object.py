#!/usr/bin/python3
"""A compiler launcher that copies the object from the build in $TURBOSCOPE_REUSED_BUILD, if that was compiled with the
same options from the same text, and else compiles it. Unlike ccache, it needs nothing of that build beforehand.
"""
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


def source_folder(build: str) -> str:
    return re.findall(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", Path(build, "CMakeCache.txt").read_text(), re.M)[0]


def text_of(path: str) -> bytes:
    """CMake and moc include files by paths that differ between builds. Those files are compared in their turn."""
    return re.sub(rb'#include "(/|\.\./).*/', b"", Path(path).read_bytes())


def is_reusable(reused: str, target: str, command: list[str]) -> bool:
    def ask_ninja(*question: str) -> str:
        return subprocess.check_output(["ninja", "-n", "-t", *question, target], cwd=reused, text=True,
                                       stderr=subprocess.DEVNULL)

    here = os.getcwd()
    moves = {reused: here, source_folder(reused): source_folder(here)}
    old_folders = re.compile("(" + "|".join(map(re.escape, moves)) + ")(?=/|$)")

    def moved(text: str) -> str:
        return old_folders.sub(lambda match: moves[match[0]], text)

    def options(words: list[str]) -> list[str]:
        return [word for word in words if word not in ("-Werror", "-DNDEBUG")] + sorted({"-DNDEBUG"} & {*words})

    if options([moved(word) for word in shlex.split(ask_ninja("commands", "-s"))]) != options(command):
        return False
    state, *inputs = [line.strip() for line in ask_ninja("deps").strip().splitlines()]
    built_at = Path(reused, target).stat().st_mtime
    return state.endswith("(VALID)") and all(
        Path(path).stat().st_mtime <= built_at and text_of(path) == text_of(moved(path))
        for path in inputs if moved(path) != path)


def main() -> None:
    reused, command = os.environ["TURBOSCOPE_REUSED_BUILD"], sys.argv[1:]
    target = command[command.index("-o") + 1]
    try:
        if is_reusable(reused, target, command):
            shutil.copyfile(Path(reused, target), target)
            return
    except (OSError, subprocess.CalledProcessError):
        pass  # The other build has no such object, or this user may not read it.
    print(f"reuse-object: compiling {target}", flush=True)
    os.execvp(command[0], command)


main()
