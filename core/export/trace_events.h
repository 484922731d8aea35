#pragma once

#include <map>
#include <string>
#include <vector>

namespace turboscope {

/// Chrome's JSON trace format, as Perfetto reads it, for one made-up process. Times are in seconds.
class TraceEvents {
public:
    using Values = std::vector<std::pair<std::string, double>>;

    /// Each key becomes a track named "NAME KEY", on which the value holds until the next. Unknown ones are left out.
    void counters(std::string_view name, double timeS, const Values& values);
    void slice(const std::string& track, std::string_view name, double fromS, double toS);
    void instant(const std::string& track, std::string_view name, double timeS);
    /// Ends the trace.
    void close(std::string_view processName);

    /// The text since the last call.
    std::string take();

private:
    void open(std::string_view phase, std::string_view name, int thread, double timeS);
    void setName(std::string_view what, int thread, std::string_view name);
    int threadOf(const std::string& track);

    std::string text_ = R"({"traceEvents":[)";
    bool empty_ = true;
    std::map<std::string, int> threads_;
};

} // namespace turboscope
