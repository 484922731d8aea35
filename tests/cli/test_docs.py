"""The commands in the README and the docs work.

A ```sh block that calls turboscope-cli is run whole, in a scratch folder that the blocks of a page share, and must
succeed. A ```console block shows what needs real hardware, privilege or a long time: only its flags are checked.
"""

import re
import shlex

from support import SOURCE, CliTest

PAGES = sorted([*SOURCE.glob("README.md"), *SOURCE.glob("docs/*.md")])


def blocks_of(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [block.replace("\\\n", " ") for block in blocks]


def shown_calls(page):
    """The arguments of each call in a console block, up to a wrapped command or the shell's next operator."""
    for block in blocks_of(page, "console"):
        for call in re.findall(r"^(?:\$ (?:.*?[ /])?|sudo )?turboscope-cli (.*)", block, re.MULTILINE):
            if not call.startswith("-"):
                yield shlex.split(re.split(r" (?:--|\||>|&&|;)(?: |$)", call)[0], comments=True)


class Docs(CliTest):
    def flags_of(self, subcommand):
        return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", self.cli(subcommand, "--help").stdout))

    def subcommands(self):
        return re.findall(r"^  ([a-z]+)  ", self.cli("--help").stdout, re.MULTILINE)

    def test_sh_blocks_run(self):
        blocks_run = 0
        for page in PAGES:
            self.use_new_folder()
            for block in blocks_of(page, "sh"):
                if re.search(r"^turboscope-cli ", block, re.MULTILINE):
                    blocks_run += 1
                    with self.subTest(page=page.name, block=block):
                        self.execute(["bash", "-e", "-o", "pipefail", "-c", block])
        self.assertGreater(blocks_run, 0)

    def test_console_blocks_use_real_subcommands_and_flags(self):
        calls = [(page.name, call) for page in PAGES for call in shown_calls(page)]
        self.assertGreater(len(calls), 0)
        subcommands = self.subcommands()
        for page, (subcommand, *arguments) in calls:
            with self.subTest(page=page, subcommand=subcommand, arguments=arguments):
                self.assertIn(subcommand, subcommands)
                flags = {word.partition("=")[0] for word in arguments if re.match(r"--?[a-z]", word)}
                self.assertEqual(flags - self.flags_of(subcommand), set())

    def test_every_subcommand_and_flag_is_documented(self):
        reference = (SOURCE / "docs/command-line.md").read_text(encoding="utf-8")
        documented = set(re.findall(r"[a-z-]+", reference))
        for subcommand in self.subcommands():
            self.assertEqual({subcommand, *self.flags_of(subcommand)} - documented, set())
