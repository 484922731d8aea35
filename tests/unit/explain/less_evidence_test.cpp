#include "base/json.h"
#include "explained_files.h"

#include <random>

namespace turboscope {
namespace {

Strings dataFilesWhere(bool (*wanted)(const std::string&)) {
    Strings paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(dataFiles)) {
        if (entry.is_regular_file() && wanted(entry.path())) {
            paths.push_back(entry.path());
        }
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

/// Takes evidence away again and again, and compares each explanation with the one before.
class LessEvidence : public testing::Test {
protected:
    /// `removeSome` changes what `explainRest` sees, and returns what it removed.
    void follow(const std::string& path, const std::function<std::string()>& removeSome,
                const std::function<Explanation()>& explainRest) {
        Explanation before = explainRest();
        std::string removed;
        for (int step = 0; step < 6; ++step) {
            removed += "\nthen " + removeSome();
            Explanation after;
            try {
                after = explainRest();
            } catch (const Error&) {
                return; // What is left is refused, which rules nothing out.
            }
            for (const Check& check : after.checks) {
                // Only an idle machine has the checks for sleep.
                const Check* earlier = findBy(before.checks, &Check::cause, check.cause);
                const CheckState was = earlier != nullptr ? earlier->state : CheckState::NotChecked;
                ASSERT_TRUE(was == CheckState::RuledOut || check.state != CheckState::RuledOut)
                    << path << ": " << check.subject << ": " << check.evidence.text() << removed;
                ASSERT_NE(check.evidence.text(), "");
                lostProofs += was == CheckState::RuledOut && check.state != was ? 1 : 0;
                lostFindings += was == CheckState::Found && check.state != was ? 1 : 0;
            }
            before = std::move(after);
        }
    }
    bool chance(double probability) { return std::bernoulli_distribution(probability)(random); }
    void TearDown() override {
        // Without these, the removals would have missed the evidence.
        EXPECT_GT(lostProofs, 20);
        EXPECT_GT(lostFindings, 10);
    }

    std::mt19937 random{1};
    int lostProofs = 0;
    int lostFindings = 0;
};

/// What a line of a capture is called, whichever CPU it is about.
std::string lineName(std::string_view line) {
    if (line.starts_with("msr ") || line.starts_with("cpuid ")) {
        return std::string(words(line).at(2));
    }
    std::string name(line.substr(0, line.starts_with("/proc/cpuinfo") ? line.find('\t') : line.rfind(':')));
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    return name;
}

TEST_F(LessEvidence, RulesNothingOutOfACapture) {
    for (const std::string& path : dataFilesWhere(isCaptureName)) {
        const std::string whole = contentOf(path);
        for (int trial = 0; trial < (whole.size() < 20000 ? 12 : 4); ++trial) {
            auto lines = words(whole, "\n");
            const auto removeSome = [&] {
                // By turns, single lines, and a file or sysctl on every CPU.
                std::map<std::string, bool> gone;
                std::erase_if(lines, [&](std::string_view line) {
                    const bool frame = line.starts_with("/turboscope/end") || contains(line, "group");
                    return !frame && gone.try_emplace(trial % 2 == 0 ? std::string(line) : lineName(line), chance(0.12))
                                         .first->second;
                });
                return fmt::format("some lines, in trial {}", trial);
            };
            follow(path, removeSome, [&] {
                return explainCaptureText(join({lines.begin(), lines.end()}, "\n") + '\n');
            });
        }
    }
}

/// Removes a key wherever it stands, or where `each` says so.
void removeKey(Json& json, const std::string& key, const std::function<bool()>& each) {
    if (json.is_object() && json.contains(key) && each()) {
        json.erase(key);
    }
    if (json.is_structured()) {
        for (Json& part : json) {
            removeKey(part, key, each);
        }
    }
}

void collectKeys(const Json& json, std::set<std::string>& keys) {
    if (json.is_structured()) {
        for (const auto& part : json.items()) {
            keys.insert(json.is_object() ? part.key() : "");
            collectKeys(part.value(), keys);
        }
    }
}

/// Blanks one figure of every sample: on one CPU or package, or on all.
void removeFigure(std::vector<Json>& records, const std::string& rows, std::size_t field,
                  std::optional<std::size_t> onlyRow) {
    for (Json& record : records) {
        for (std::size_t row = 0; row < arrayAt(record, rows).size(); ++row) {
            if (Json& values = record[rows][row]; field < values.size() && onlyRow.value_or(row) == row) {
                values[field] = nullptr;
            }
        }
    }
}

class LessEvidenceInRecords : public LessEvidence {
protected:
    std::string removeSomeKeys(Json& header, const std::set<std::string>& keys, bool everywhere) {
        std::string removed;
        for (const std::string& key : keys) {
            if (chance(0.06)) {
                removed += key + ' ';
                removeKey(header["machine"], key, [&] { return everywhere || chance(0.5); });
                removeKey(header["settings"], key, [&] { return everywhere || chance(0.5); });
            }
        }
        return removed;
    }

    std::string removeSomeFigures(std::vector<Json>& records) {
        std::string removed;
        for (const std::string owner : {"cpu", "package"}) {
            const Strings fields = textsAt(member(records.front(), "fields"), owner);
            for (std::size_t field = 1; field < fields.size(); ++field) {
                if (chance(0.08)) {
                    removed += fmt::format("{}.{} ", owner, fields[field]);
                    removeFigure(records, owner + 's', field,
                                 chance(0.5) ? std::optional<std::size_t>(random() % 4) : std::nullopt);
                }
            }
        }
        return removed;
    }
};

TEST_F(LessEvidenceInRecords, RulesNothingOutOfARecording) {
    for (const std::string& path : dataFilesWhere([](const std::string& name) { return contains(name, ".tscope"); })) {
        const std::string text = contentOf(path);
        std::vector<Json> whole;
        for (const std::string_view line : words(text, "\n")) {
            if (whole.size() < 4) { // The header and three samples are all that is judged.
                whole.push_back(parseJson(line));
            }
        }
        std::set<std::string> keys;
        collectKeys(member(whole.front(), "machine"), keys);
        collectKeys(member(whole.front(), "settings"), keys);
        // These say what the rest is about, so without them it would be about something else.
        for (const char* key : {"", "cpu", "cpus", "name", "platform", "origin"}) {
            keys.erase(key);
        }
        for (int trial = 0; trial < 4; ++trial) {
            std::vector<Json> records = whole;
            const auto removeSome = [&] {
                const std::string removed = removeSomeKeys(records.front(), keys, trial % 2 == 0);
                return removed + removeSomeFigures(records);
            };
            follow(path, removeSome, [&] {
                std::string rest;
                for (const Json& record : records) {
                    rest += toLine(record) + '\n';
                }
                return explainLogText(rest);
            });
        }
    }
}

} // namespace

} // namespace turboscope
