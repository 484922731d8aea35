#pragma once

#include "base/json.h"
#include "import/benchmarks/number_spelling.h"
#include "import/pasted_line.h"

#include <map>
#include <span>

// What benchmark programs print, with whatever else was pasted around it. Each format has a reader in a file of its
// own, which passes over the lines that are not its.
namespace turboscope {

inline constexpr std::size_t maxBenchmarkSets = 1000;

/// The lines of a file, and the runs that the readers have found in them.
class BenchmarkOutput {
public:
    /// What the figures of one format are.
    struct Measure {
        std::string what; ///< As in "read 4 runs of real time from time".
        std::string unit;
        Better better = Better::Lower;
        std::string moreRuns; ///< How to get more of them.
        std::string counted;  ///< As in a NumberSet.
    };
    /// A run of a format that does not name what it timed.
    struct UnnamedRun {
        const PastedLine* line = nullptr;
        PrintedFigure figure;
        std::string command;
    };

    BenchmarkOutput(std::string fileName, std::vector<PastedLine> lines, std::string column);

    [[nodiscard]] const std::string& fileName() const { return fileName_; }
    [[nodiscard]] std::span<const PastedLine> lines() const { return lines_; }
    [[nodiscard]] const std::string& column() const { return column_; }

    void add(const PastedLine& line, const std::string& name, PrintedFigure figure, const Measure& measure);
    /// For runs of which a program printed only a summary. `step` is that of its mean.
    void addSummary(const PastedLine& line, const std::string& name, const Summary& summary, double step,
                    const Measure& measure);
    /// Sorts the runs into sets: by their commands, and leaves out those that were interrupted. Runs of one command
    /// go by `name`, or else by the file's.
    void addUnnamed(const std::vector<UnnamedRun>& runs, const Measure& measure, const std::string& name = "");
    [[nodiscard]] std::size_t setCount() const { return found_.size(); }
    /// Whether some reader found runs, or a reason to refuse them.
    [[nodiscard]] bool knowsFormat() const { return !found_.empty() || !refusal_.empty(); }
    /// `name`, or with a number behind it if a set has that name already.
    [[nodiscard]] std::string freshName(const std::string& name) const;
    /// Marks a line that belongs to a format, but holds no run.
    void understand(const PastedLine& line);
    void note(const PastedLine& line, std::string_view text);
    /// A note that holds only if no set turns out to be split into blocks.
    void noteIfPooled(const PastedLine& line, std::string text);
    void noteDamage(const PastedLine& line);
    /// Gives the reason to refuse the file if it turns out to hold no runs.
    void refuseIfEmpty(const PastedLine& line, std::string_view reason);

    /// Empty if no reader knew the format. Throws if one did, and found no runs.
    std::vector<NumberSet> finish();

private:
    struct Entry {
        const PastedLine* line = nullptr;
        PrintedFigure figure;
        std::optional<Summary> stated; ///< Where it stands for several runs.
    };
    struct Found {
        NumberSet set; ///< Without its figures.
        Measure measure;
        std::vector<Entry> entries;

        [[nodiscard]] NumberSet withFigures() const;
        [[nodiscard]] std::size_t runCount() const;
    };

    void addEntry(const std::string& name, Entry entry, const Measure& measure);
    /// Notes what the lines from `from` to the run's own say went wrong with it. False if it did not finish.
    bool ranToItsEnd(const PastedLine* from, const PastedLine& run);
    void splitSets();
    void addPart(const Found& whole, const std::string& label, const std::vector<std::size_t>& places);

    [[nodiscard]] std::string placed(const PastedLine& line, std::string_view text) const;
    [[nodiscard]] std::string summary() const;

    std::string fileName_;
    std::vector<PastedLine> lines_;
    std::string column_;
    std::vector<bool> understood_;
    std::vector<Found> found_;
    std::map<std::string, std::size_t> indexOfName_;
    Strings notes_;
    std::size_t noteCount_ = 0;
    std::string refusal_;
    std::optional<std::pair<const PastedLine*, std::string>> pooledNote_;
};

void readTimeOutput(BenchmarkOutput& output);
void readPerfStat(BenchmarkOutput& output);
void readGoBenchmarks(BenchmarkOutput& output);
void readOpensslSpeed(BenchmarkOutput& output);
void readSysbench(BenchmarkOutput& output);
void readStressNg(BenchmarkOutput& output);
void readHyperfineReport(BenchmarkOutput& output);
void readGoogleBenchmarkTable(BenchmarkOutput& output);
/// `first` is the line on which the JSON starts.
void readGoogleBenchmarkJson(const Json& json, const PastedLine& first, BenchmarkOutput& output);
/// The sets in hyperfine's or Google Benchmark's JSON. Empty if the file has no JSON; throws if that has no runs.
std::vector<NumberSet> readBenchmarkJson(BenchmarkOutput& output);

} // namespace turboscope
