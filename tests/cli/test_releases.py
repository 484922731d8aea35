"""Files that earlier releases stored open whole, with the answers that those releases gave.

tests/data/releases/make.py had each release store the files, and noted its answers.
"""

import shutil

from support import SOURCE, CliTest, json_lines

RELEASES = sorted(path for path in (SOURCE / "tests/data/releases").iterdir() if path.is_dir())

# The keys that hold sentences for people, which a release may reword.
SENTENCES = {"advice", "answer", "conditions", "detail", "evidence", "figure", "headline", "headroom", "method", "notes",
             "reason", "remedy", "risk", "scope", "standing", "summary", "title"}
# A release may know more knobs and more causes than the one before it.
GROWING_LISTS = {"knobs", "ruled_out", "checks"}


def against_the_tables_baseline(released):
    """`vs_first` and `verdict` follow the table's baseline. These releases gave that only as `vs_baseline`, if at all."""
    for each in released.get("sets", []):
        del each["vs_first"], each["verdict"]
        if "vs_baseline" in each:
            each["vs_first"] = each["vs_baseline"]
    return released


def differences(released, present, path):
    """Where `present` lacks or changes something of `released`. New keys are no difference."""
    key = path[-1]
    if key in SENTENCES:
        if type(released) is not type(present) or bool(released) != bool(present):
            yield path, released, present
    elif isinstance(released, dict) and isinstance(present, dict):
        for name, value in released.items():
            yield from differences(value, present.get(name, "no such key"), [*path, name])
    elif key in GROWING_LISTS:
        for item in released:
            if all(any(differences(item, other, [*path, None])) for other in present):
                yield path, item, present
    elif isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        for index, (old, new) in enumerate(zip(released, present)):
            yield from differences(old, new, [*path, index])
    elif released != present:
        yield path, released, present


class Releases(CliTest):
    maxDiff = None

    def each_release(self):
        self.assertGreaterEqual(len(RELEASES), 2)
        for release in RELEASES:
            self.use_new_folder()
            shutil.copytree(release, self.folder, dirs_exist_ok=True)
            yield release.name

    def test_stored_files_give_the_answers_of_their_release(self):
        found = []
        for release in self.each_release():
            for answer in json_lines(self.read("answers.jsonl")):
                lines = json_lines(self.cli(*answer["command"].split(), "--format", "json").stdout)
                released = [against_the_tables_baseline(line) for line in answer["lines"]]
                found += differences(released, lines, [release, answer["command"]])
        self.assertEqual(found, [])

    def test_an_experiment_file_of_a_release_runs_the_same_configurations(self):
        for _ in self.each_release():
            stored = self.json_of("compare", "result.tscope")["sets"]
            again = self.json_of("experiment", "experiment.toml", "--demo", "i5-650")["sets"]
            self.assertEqual([(one["name"], one["n"]) for one in again], [(one["name"], one["n"]) for one in stored])

    def test_a_result_that_a_release_saved_is_listed_and_opens(self):
        for _ in self.each_release():
            self.assertEqual(self.cli("results", "--format", "csv").stdout.splitlines()[0], "Started,Name,Set-up,Note,File")
            (saved,) = self.json_of("results")["results"]
            self.assertEqual([one["n"] for one in self.json_of("compare", saved["file"])["sets"]], [2, 2])

    def test_a_result_that_a_release_left_unfinished_is_resumed(self):
        for _ in self.each_release():
            lines = self.read("result.tscope").splitlines(keepends=True)
            first_run = next(number for number, line in enumerate(lines) if '"type":"run"' in line)
            self.write("unfinished.tscope", "".join(lines[: first_run + 5]))
            sets = self.json_of("experiment", "unfinished.tscope", "--demo", "i5-650")["sets"]
            self.assertEqual([one["n"] for one in sets], [3, 3, 3, 3])
