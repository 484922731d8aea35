"""The bash completion, asked as the shell asks it."""

import subprocess

from support import CLI, PATIENCE_S, SOURCE, CliTest


class CompletionTest(CliTest):
    def complete(self, *words):
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _turboscope "$1" 2>/dev/null; '
                  'echo "${COMPREPLY[@]}"')
        return subprocess.run(["bash", "-c", script, "bash", SOURCE / "packaging/completions/turboscope.bash", CLI, *words],
                              capture_output=True, text=True, timeout=PATIENCE_S, check=True).stdout.split()

    def test_the_knobs_come_from_the_program(self):
        offered = self.complete("with", "")
        self.assertEqual((offered[0], offered[-1]), ("smt=", "sched.steal_thresh="))
        self.assertEqual(self.complete("keep", "idle-"), ["idle-limit=", "idle-tick="])
        self.assertEqual(self.complete("experiment", "--vary", "t"), ["turbo=", "timer-periodic=", "threads="])

    def test_the_parts_of_a_checkup_come_from_the_program(self):
        self.assertEqual(self.complete("checkup", "--only", "la"), ["ladder", "latency"])
        self.assertEqual(self.complete("checkup", "--only", "idle,s"), ["idle,sustained"])

    def test_the_groups_come_from_the_machine(self):
        self.assertEqual(self.complete("load", "--demo", "x3d", "--cpus", ""), ["v-cache", "no-v-cache", "l3-0", "l3-16"])
        self.assertEqual(self.complete("watch", "--demo", "hybrid", "--untouched", "e"), ["e-cores"])
