#include "import/benchmarks/benchmark_output.h"

#include <array>

// sysbench from 0.4 on, whole or through grep. The figure is always a rate, because from 1.0 on a run takes a fixed
// time.
namespace turboscope {
namespace {

/// The figure that follows the label, if the text has that.
std::string_view afterSysbenchLabel(std::string_view text, std::string_view label) {
    const auto at = text.find(label);
    text = at == std::string_view::npos ? "" : text.substr(at + label.size());
    // A rate in brackets follows a count.
    text.remove_prefix(contains(text, "sec") ? text.find('(') + 1 : 0);
    return takeWord(text);
}

/// The line on which a test gives its own rate.
struct SysbenchRate {
    std::string_view test;
    std::string_view label; ///< What the figure follows.
    std::string_view mark;  ///< What else the line has.
    std::string_view unit;
};

/// The last is the general one, for a test that has none of its own.
constexpr std::array<SysbenchRate, 5> sysbenchRates{{
    {"cpu", "events per second:", "", "events/s"},
    {"memory", " MiB transferred", " MiB/sec)", "MiB/s"},
    {"memory", " MB transferred", " MB/sec)", "MiB/s"}, // Before 1.0, with the same 1024 x 1024 bytes.
    {"database", "transactions:", " per sec.)", "events/s"},
    {"events", "events/s (eps):", "", "events/s"},
}};

/// They end in a colon, as the user's own headings do.
bool isSysbenchHeading(std::string_view text) {
    static const auto headings = words("CPU speed:|General statistics:|Latency (ms):|Threads fairness:|Throughput:|"
                                       "File operations:|SQL statistics:|queries performed:|OLTP test statistics:|"
                                       "Test execution summary:|per-request statistics:|response time:",
                                       "|");
    return contains(headings, text) || (text.starts_with("Running ") && text.ends_with(" following options:"));
}

/// The other lines of a report, which must not pass for the user's labels.
bool isSysbenchDetail(std::string_view text) {
    static const auto starts = words("min:|avg:|max:|sum:|95th percentile:|approx.|events (avg|execution time (avg|"
                                     "total time|time elapsed:|sysbench 0.|sysbench 1.",
                                     "|");
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

class SysbenchReader {
public:
    explicit SysbenchReader(BenchmarkOutput& output) : output_(output) {}

    void take(const PastedLine& line) {
        const std::string& text = line.text;
        const auto* rate = std::ranges::find_if(sysbenchRates, [&](const SysbenchRate& each) {
            return contains(text, each.label) && contains(text, each.mark);
        });
        if (line.command) {
            command_ = contains(line.command->name, "sysbench") ? line.command->name : command_;
            return;
        }
        if (rate != sysbenchRates.end()) {
            if (rate != &sysbenchRates.back() || !hasOwnRate_) {
                addRun(line, *rate, parseLocalFigure(afterSysbenchLabel(text, rate->label)));
            }
            hasOwnRate_ = hasOwnRate_ || rate != &sysbenchRates.back();
        } else if (text.starts_with("Number of threads:")) {
            threads_ = "--threads=" + std::string(afterSysbenchLabel(text, ":"));
        } else if (text.starts_with("total time:")) {
            takeTotalTime(line);
        } else if (text.starts_with("total number of events:")) {
            if (!hasOwnRate_) {
                addRun(line, sysbenchRates.back(), {parseLocalNumber(afterSysbenchLabel(text, ":")) / totalS_});
            }
            hasOwnRate_ = false;
            totalS_ = missing;
        } else if (!isSysbenchHeading(text) && !isSysbenchDetail(text)) {
            return;
        }
        ownLines_.push_back(&line);
    }

    void finish() {
        if (runs_.empty() && fixedTime_ != nullptr && !anyOtherTime_) {
            output_.refuseIfEmpty(*fixedTime_, "sysbench runs for a fixed time: paste its line 'events per second'");
        }
        for (const auto& [test, runs] : runs_) {
            const std::string unit(findBy(sysbenchRates, &SysbenchRate::test, test)->unit);
            output_.addUnnamed(
                runs, {unit + " from sysbench", unit, Better::Higher, "run sysbench several times into one file"},
                runs_.size() > 1 ? "sysbench " + std::string(test) : "");
        }
        for (const PastedLine* line : ownLines_) {
            if (!runs_.empty()) {
                output_.understand(*line);
            }
        }
    }

private:
    void takeTotalTime(const PastedLine& line) {
        const SpeltNumber total = parseSpelling(afterSysbenchLabel(line.text, ":"), DecimalMark::Point);
        totalS_ = total.unit == "s" ? total.value : missing;
        // Its default is 10 s, which it prints with four decimals.
        const bool fixed = totalS_ >= 10 && totalS_ < 10.05 && total.step < 2e-4;
        fixedTime_ = fixed && fixedTime_ == nullptr ? &line : fixedTime_;
        anyOtherTime_ = anyOtherTime_ || !fixed;
    }

    void addRun(const PastedLine& line, const SysbenchRate& rate, PrintedFigure figure) {
        if (!known(figure.value)) {
            return;
        }
        std::string_view text = line.text;
        // As in "- Before: 3072.00 MB transferred".
        const std::string_view label = takeWord(text, "-*: \t");
        const std::string& name = command_.empty() ? threads_ : command_;
        runs_[rate.test].push_back({&line, figure, saysBeforeOrAfter(label) ? std::string(label) : name});
    }

    BenchmarkOutput& output_;
    std::map<std::string_view, std::vector<BenchmarkOutput::UnnamedRun>> runs_;
    std::vector<const PastedLine*> ownLines_;
    std::string command_;
    std::string threads_;
    double totalS_ = missing;
    bool hasOwnRate_ = false; ///< In the present report.
    const PastedLine* fixedTime_ = nullptr;
    bool anyOtherTime_ = false;
};

} // namespace

void readSysbench(BenchmarkOutput& output) {
    if (output.column().empty()) {
        SysbenchReader reader(output);
        for (const PastedLine& line : output.lines()) {
            reader.take(line);
        }
        reader.finish();
    }
}

} // namespace turboscope
