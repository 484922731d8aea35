#include "export/trace_events.h"

#include "samples/format/sample_fields.h"

#include <fmt/format.h>

#include <utility>

namespace turboscope {
namespace {

/// Above Linux's highest, so that the tracks join no real process when traces are merged.
constexpr int traceProcess = 5000000;

long long microseconds(double seconds) {
    return std::llround(seconds * 1e6);
}

} // namespace

void TraceEvents::open(std::string_view phase, std::string_view name, int thread, double timeS) {
    fmt::format_to(std::back_inserter(text_),
                   "{}\n"
                   R"({{"ph":"{}","pid":{},"tid":{},"ts":{},"name":)",
                   std::exchange(empty_, false) ? "" : ",", phase, traceProcess, thread, microseconds(timeS));
    appendJsonText(text_, name);
}

void TraceEvents::setName(std::string_view what, int thread, std::string_view name) {
    open("M", what, thread, 0);
    appendJsonText(text_ += R"(,"args":{"name":)", name);
    text_ += "}}";
}

int TraceEvents::threadOf(const std::string& track) {
    const auto [entry, isNew] = threads_.try_emplace(track, traceProcess + 1 + static_cast<int>(threads_.size()));
    if (isNew) {
        setName("thread_name", entry->second, track);
    }
    return entry->second;
}

void TraceEvents::counters(std::string_view name, double timeS, const Values& values) {
    bool opened = false;
    for (const auto& [key, value] : values) {
        if (!(std::abs(value) < largestFigure)) {
            continue;
        }
        if (opened) {
            text_ += ',';
        } else {
            opened = true;
            open("C", name, traceProcess, timeS);
            text_ += R"(,"args":{)";
        }
        appendJsonText(text_, key);
        appendFigure(text_ += ':', value, pctDecimals);
    }
    text_ += opened ? "}}" : "";
}

void TraceEvents::slice(const std::string& track, std::string_view name, double fromS, double toS) {
    open("X", name, threadOf(track), fromS);
    fmt::format_to(std::back_inserter(text_), R"(,"dur":{}}})", std::max(microseconds(toS) - microseconds(fromS), 0LL));
}

void TraceEvents::instant(const std::string& track, std::string_view name, double timeS) {
    open("i", name, threadOf(track), timeS);
    text_ += R"(,"s":"t"})";
}

void TraceEvents::close(std::string_view processName) {
    setName("process_name", traceProcess, processName);
    text_ += "\n]}\n";
}

std::string TraceEvents::take() {
    return std::exchange(text_, {});
}

} // namespace turboscope
