"""The helper and the reader start as root, so they must hold no more than docs/privilege.md asks an auditor to read."""

import re
from xml.etree import ElementTree

from support import PROGRAMS, SOURCE, CliTest

MANUAL = " ".join((SOURCE / "docs/privilege.md").read_text(encoding="utf-8").split())
WRITING = {"JournallingWriter", "FileJournal", "writeListedNode", "writeNode", "NativeKernel"}
PLANNING = {"SettingsChanger", "detectMachine", "listKnobs", "Sampler", "GuardedCommand"}


def sources_of(program):
    return (PROGRAMS.parent / f"{program}-sources.txt").read_text().split()


class PrivilegedPrograms(CliTest):
    def symbols_of(self, program):
        return self.execute(["nm", "-C", str(PROGRAMS / program)]).stdout

    def names_in(self, program):
        return set(re.findall(r"turboscope::(?:native::|\(anonymous namespace\)::)?(\w+)", self.symbols_of(program)))

    def test_the_helper_plans_nothing_and_the_reader_writes_nothing(self):
        self.assertEqual(self.names_in("turboscope-helper") & (WRITING | PLANNING), WRITING)
        self.assertEqual(self.names_in("turboscope-reader") & (WRITING | PLANNING), set())
        self.assertNotIn("nlohmann", self.symbols_of("turboscope-helper"))
        # A name that has gone from the code would pass for nothing.
        self.assertEqual(PLANNING - self.names_in("turboscope-cli"), set())
        for source in sources_of("reader"):
            self.assertNotRegex((SOURCE / source).read_text(), "O_WRONLY|O_CREAT|ofstream", source)

    def test_the_password_prompt_says_all_that_it_grants_and_the_reader_is_for_the_active_seat(self):
        helper, reader = (ElementTree.parse(SOURCE / f"packaging/desktop/org.turboscope.{program}.policy.in").find("action")
                          for program in ("helper", "reader"))
        self.assertRegex(helper.findtext("message"), "change power settings.*energy.*trace.*every user's tasks")
        self.assertEqual({each.tag: each.text for each in reader.find("defaults")},
                         {"allow_any": "no", "allow_inactive": "no", "allow_active": "yes"})
        self.assertNotIn("yes", [each.text for each in helper.find("defaults")])

    def test_the_lists_of_sources_are_whole_and_the_manual_gives_their_length(self):
        for program in ("helper", "reader"):
            texts = {source: (SOURCE / source).read_text() for source in sources_of(program)}
            included = {f"core/{name}" for text in texts.values() for name in re.findall(r'#include "(.*)"', text)}
            self.assertEqual(included - set(texts), set())
            lines = sum(text.count("\n") for text in texts.values())
            stated = int(re.search(rf"[Tt]he {program} has ([\d,]+) lines", MANUAL)[1].replace(",", ""))
            self.assertAlmostEqual(stated, lines, delta=0.02 * lines)
