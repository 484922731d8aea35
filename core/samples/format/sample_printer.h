#pragma once

#include "samples/format/cpu_selection.h"

// SamplePrinter, and the three formats behind it. Each of those takes a sample that has been rounded.
namespace turboscope {

/// Whether CpuSample::statePct are shares of time.
inline bool statesShareTime(const Machine& machine) {
    return machine.idleBasis == IdleBasis::Requested || machine.idleBasis == IdleBasis::Reached;
}

/// The names that go with CpuSample::statePct.
inline std::span<const std::string> sampledStates(const Machine& machine) {
    return {machine.idleStates.data(),
            machine.idleBasis == IdleBasis::None ? 0 : std::min(machine.idleStates.size(), maxIdleStates)};
}

std::string sampleJsonLine(const Machine& machine, const Sample& sample);

class CsvPrinter {
public:
    std::string print(const Machine& machine, const Sample& sample);

private:
    /// Those of the first machine: a CSV file has one header.
    std::optional<Strings> idleColumns_;
};

class TextPrinter {
public:
    /// It takes the whole sample, since the table's first row is the whole machine's whichever CPUs are chosen.
    std::string print(const Machine& machine, const Sample& sample, const CpuSelection& selection);

private:
    std::string heading_;
    /// Those that the heading names. They only grow, or the heading would change with every CPU that idles.
    std::set<ClockSource> sources_;
    /// A column stays once it has had a figure, so that the table keeps its shape.
    std::set<std::string> shown_;
    bool thinExplained_ = false;
    std::string summaryHeader_;
};

enum class SampleFormat { Text, JsonLines, Csv };
inline constexpr EnumNames<SampleFormat, 3> sampleFormatNames{{"text", "json", "csv"}};

/// Samples as `watch` and `export` print them.
class SamplePrinter {
public:
    explicit SamplePrinter(SampleFormat format, CpuSelection selection = {})
        : format_(format), selection_(std::move(selection)) {}
    /// Whole lines, with a header where the format has one.
    std::string print(const Machine& machine, const Sample& sample);

private:
    SampleFormat format_;
    CpuSelection selection_;
    CsvPrinter csv_;
    TextPrinter text_;
};

} // namespace turboscope
