#!/usr/bin/env python3
"""Runs clang-tidy on one source, unless the same command has passed on the very same input.

usage: unless-passed.py BUILD_FOLDER CLANG_TIDY [OPTION...] SOURCE
"""
import hashlib
import json
import shlex
import subprocess
import sys
from pathlib import Path

build, command = Path(sys.argv[1]), sys.argv[2:]
entry = next(e for e in json.loads((build / "compile_commands.json").read_text()) if e["file"] == command[-1])
compiler = shlex.split(entry["command"])
del compiler[compiler.index("-o") : compiler.index("-o") + 2]
rule = subprocess.run([*compiler, "-w", "-M"], cwd=entry["directory"], stdout=subprocess.PIPE, text=True)
if rule.returncode != 0:
    sys.exit(rule.returncode)
sources = [Path(entry["directory"], name) for name in shlex.split(rule.stdout.replace("\\\n", " "))[1:]]

digest = hashlib.sha256(repr([command, compiler, Path(command[0]).stat().st_mtime]).encode())
for path in [Path(".clang-tidy"), *sources]:
    digest.update(hashlib.sha256(path.read_bytes()).digest())
passed = build / "passed" / digest.hexdigest()
if not passed.exists():
    if subprocess.run(command).returncode != 0:
        sys.exit(1)
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
