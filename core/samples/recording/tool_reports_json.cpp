#include "samples/recording/tool_reports_json.h"

#include "samples/recording/json_values.h"

namespace turboscope {
namespace {

Json wakeReportToJson(const WakeReport& report) {
    const auto wakerToJson = [](const ReportedWaker& waker) -> Json {
        return {{"name", jsonText(waker.name)},
                {"category", jsonText(waker.category)},
                {"pid", jsonId(waker.pid, 1)},
                {"per_s", exactNumber(waker.perS)}};
    };
    return {{"per_s", exactNumber(report.perS)},
            {"cpu_pct", exactNumber(report.cpuPct)},
            {"wakers", mapped(report.wakers, wakerToJson)}};
}

/// `missing` unless it is a count or a rate that a machine could have.
double amountOf(const Json& value) {
    const double number = numberOf(value);
    return number >= 0 && number < 1e12 ? number : missing;
}

WakeReport wakeReportFromJson(const Json& json) {
    constexpr std::size_t maxReportedWakers = 65536;
    WakeReport report{.perS = amountOf(member(json, "per_s")), .cpuPct = amountOf(member(json, "cpu_pct"))};
    for (const Json& waker : boundedArrayAt(json, "wakers", maxReportedWakers)) {
        if (const double perS = amountOf(member(waker, "per_s")); known(perS)) {
            report.wakers.push_back(
                {nameAt(waker, "name"), nameAt(waker, "category"), integerAt(waker, "pid", 0), perS});
        }
    }
    return report;
}

Json packageCountsToJson(const PackageCounts& counts) {
    return {{"seconds", mapped(counts.seconds, exactNumber)}, {"since_boot", counts.sinceBoot}};
}

PackageCounts packageCountsFromJson(const Json& json) {
    PackageCounts counts{.sinceBoot = flagAt(json, "since_boot")};
    const Json::array_t& seconds = arrayAt(json, "seconds");
    for (std::size_t i = 0; i < std::min(seconds.size(), counts.seconds.size()); ++i) {
        counts.seconds.at(i) = amountOf(seconds[i]);
    }
    return counts;
}

} // namespace

Json toolReportsToJson(const ToolReports& reports) {
    Json limits = Json::array();
    for (const LimitReport& report : reports.limits) {
        limits.push_back({{"tool", reportingToolNames.of(report.tool)},
                          {"limit", limitNames.of(report.limit)},
                          {"name", report.name},
                          {"state", limitStateNames.of(report.state)},
                          {"figures", jsonText(report.figures)},
                          {"readings", report.readings},
                          {"readings_in_state", report.readingsInState}});
    }
    const auto& level = reports.level;
    return {{"limits", std::move(limits)},
            {"gpu_metrics", jsonText(reports.gpuMetricsHex)},
            {"level", level ? Json{{"tool", reportingToolNames.of(level->tool)},
                                   {"mhz", exactNumber(level->mhz)},
                                   {"top_mhz", exactNumber(level->topMhz)},
                                   {"below_top", level->belowTop},
                                   {"temperature_c", exactNumber(level->celsius)}}
                            : Json()},
            {"wake_ups", reports.wakeUps ? wakeReportToJson(*reports.wakeUps) : Json()},
            {"package_counts", reports.packageCounts ? packageCountsToJson(*reports.packageCounts) : Json()}};
}

std::shared_ptr<const ToolReports> toolReportsFromJson(const Json& json) {
    constexpr std::size_t maxLimitReports = 256;
    if (!json.is_object()) {
        return nullptr;
    }
    ToolReports reports{.gpuMetricsHex = std::string(textAt(json, "gpu_metrics"))};
    for (const Json& report : boundedArrayAt(json, "limits", maxLimitReports)) {
        const auto tool = reportingToolNames.find(textAt(report, "tool"));
        const auto limit = limitNames.find(textAt(report, "limit"));
        const auto state = limitStateNames.find(textAt(report, "state"));
        if (tool && limit && state) {
            reports.limits.push_back({*tool, *limit, nameAt(report, "name"), *state, nameAt(report, "figures"),
                                      integerAt(report, "readings"), integerAt(report, "readings_in_state")});
        }
    }
    if (const Json& level = member(json, "level"); const auto tool = reportingToolNames.find(textAt(level, "tool"))) {
        reports.level = {*tool, positiveAt(level, "mhz"), positiveAt(level, "top_mhz"), flagAt(level, "below_top"),
                         positiveAt(level, "temperature_c")};
    }
    if (const Json& wakeUps = member(json, "wake_ups"); wakeUps.is_object()) {
        reports.wakeUps = wakeReportFromJson(wakeUps);
    }
    if (const Json& counts = member(json, "package_counts"); counts.is_object()) {
        reports.packageCounts = packageCountsFromJson(counts);
    }
    return std::make_shared<const ToolReports>(std::move(reports));
}

} // namespace turboscope
