#include "export/perfetto_trace.h"
#include "support/logs.h"

namespace turboscope {
namespace {

const std::string traceHeader =
    R"({"format":"tscope","version":1,"fields":{"cpu":["cpu","busy_mhz","frequency_source"],)"
    R"("package":["package","watts"]},"machine":{"cpus":[{"cpu":0},{"cpu":10}]}})"
    "\n";

std::string sampleAt(int timeS, const std::string& rest = R"("cpus":[[0,3000,"perf"]])") {
    return fmt::format(R"({{"type":"sample","time":{},"interval":1,{}}})"
                       "\n",
                       timeS, rest);
}

std::string clocksLine(const ClockOffsets& offsets) {
    return toLine(clockOffsetsRecord(offsets)) + '\n';
}

/// The events of one phase, each as "name at seconds", and its arguments or its length.
Strings traced(const std::string& records, std::string_view phase, PerfettoTrace trace = PerfettoTrace()) {
    std::string text;
    auto lines = LineReader::fromText("log", traceHeader + records);
    readRecording(
        lines, [&](const Update& update) { text += trace.print(update); },
        [&](const Json& record) { trace.read(record); });
    const Json json = Json::parse(text + trace.finish());
    Strings events;
    for (const Json& event : arrayAt(json, "traceEvents")) {
        if (textAt(event, "ph") == phase) {
            const std::string length =
                event.contains("dur") ? fmt::format(" for {}", numberAt(event, "dur") / 1e6) : "";
            events.push_back(fmt::format("{} at {}{}", textAt(event, "name"), numberAt(event, "ts") / 1e6,
                                         event.contains("args") ? ' ' + toLine(event["args"]) : length));
        }
    }
    return events;
}

TEST(Perfetto, AValueIsStampedAtItsIntervalsStartOnTheChosenClock) {
    const std::string records = clocksLine({-900, -950, 0.5}) + sampleAt(1000);
    EXPECT_THAT(traced(records, "C"), ElementsAre(R"(CPU 00 at 99 {"busy MHz":3000})"));
    EXPECT_THAT(traced(records, "C", PerfettoTrace(SystemClock::Monotonic)), ElementsAre(HasSubstr(" at 49 ")));
    EXPECT_THAT(traced(records, "C", PerfettoTrace(SystemClock::Realtime)), ElementsAre(HasSubstr(" at 999.5 ")));
}

TEST(Perfetto, ASuspendTakesTimeOnOneClockAndNoneOnTheOther) {
    const std::string records = clocksLine({-900, -900, 0}) + sampleAt(1000) + clocksLine({-900, -960, 0}) +
                                sampleAt(1061, R"("gap":true,"cpus":[[0]])") + sampleAt(1062);
    EXPECT_THAT(traced(records, "X"), ElementsAre(HasSubstr("hotplug at 100 for 61"), "Unnamed CPU at 99 for 63"));
    EXPECT_THAT(traced(records, "X", PerfettoTrace(SystemClock::Monotonic)),
                ElementsAre(HasSubstr("hotplug at 100 for 1"), "Unnamed CPU at 99 for 3"));
    EXPECT_THAT(traced(records, "C"), ElementsAre(HasSubstr(" at 99 "), HasSubstr(" at 161 ")));
}

TEST(Perfetto, WhatIsUnknownIsASliceAndNoValue) {
    const std::string records = sampleAt(1, R"("cpus":[[0,3000,"perf"],[10,2000,"probe"]],"packages":[[0,12.5]])") +
                                sampleAt(2, R"("cpus":[[0]],"packages":[[0,13]])") +
                                sampleAt(9, R"("cpus":[[0,1000,"perf"],[10,900,"probe"]],"packages":[[0,14]])");
    EXPECT_THAT(traced(records, "C"),
                ElementsAre(R"(CPU 00 at 0 {"busy MHz":3000})", R"(CPU 10 at 0 {"instant MHz":2000})",
                            R"(Package 0 at 0 {"W":12.5})", R"(Package 0 at 1 {"W":13})", HasSubstr("CPU 00 at 8"),
                            HasSubstr("CPU 10 at 8"), HasSubstr("Package 0 at 8")));
    EXPECT_THAT(traced(records, "X"), ElementsAre("unknown: busy MHz at 1 for 1", "unknown: instant MHz at 1 for 1",
                                                  "no samples at 2 for 6", "Unnamed CPU at 0 for 9"));
}

TEST(Perfetto, AnEventsTextStaysText) {
    const std::string event = R"({"type":"event","time":1000,"kind":"load","text":"a \"}],{\\"})"
                              "\n";
    EXPECT_THAT(traced(clocksLine({-900, -950, 0}) + event, "i"), ElementsAre(R"(load: a "}],{\ at 100)"));
}

TEST(Perfetto, NoClockIsClaimedWithoutItsOffset) {
    EXPECT_THAT(traced(sampleAt(1000), "M"), testing::Contains(HasSubstr("the file's own time")));
    EXPECT_THAT(traced(sampleAt(1000), "C"), ElementsAre(HasSubstr(" at 999 ")));
    EXPECT_THAT(errorOf([] {
                    traced(clocksLine({-1, missing, 0}) + sampleAt(9), "C", PerfettoTrace(SystemClock::Monotonic));
                }),
                HasSubstr("no offset for the monotonic clock"));
}

TEST(ClockOffsets, AreWrittenOnceAndAgainAfterAChange) {
    const ScratchFolder folder;
    RecordingWriter writer(folder.path("a.tscope"), IfExists::Refuse);
    writer.write(std::make_shared<const Machine>());
    // The first is read twice, as is each that differs. The fourth is one reading that was pre-empted.
    const std::vector<double> monotonic{-5, -5, -5.0001, -5.02, -5, -65, -65};
    std::size_t next = 0;
    writer.followClocks([&] { return ClockOffsets{-5, monotonic.at(next++), 0}; });
    for (int second = 1; second <= 4; ++second) {
        writer.write(std::make_shared<const Sample>(Sample{.timeS = static_cast<double>(second), .durationS = 1}));
    }
    const Log log = logOf(fileText(folder.path("a.tscope")));
    ASSERT_EQ(log.others.size(), 2);
    EXPECT_EQ(clockOffsetsIn(log.others[0]), (ClockOffsets{-5, -5, 0}));
    EXPECT_EQ(clockOffsetsIn(log.others[1]), (ClockOffsets{-5, -65, 0}));
}

} // namespace
} // namespace turboscope
