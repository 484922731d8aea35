#include "samples/recording/tool_reports_json.h"

#include "samples/recording/json_values.h"

namespace turboscope {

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
            {"level", level ? Json{{"tool", reportingToolNames.of(level->tool)},
                                   {"mhz", exactNumber(level->mhz)},
                                   {"top_mhz", exactNumber(level->topMhz)},
                                   {"below_top", level->belowTop},
                                   {"temperature_c", exactNumber(level->celsius)}}
                            : Json()}};
}

std::shared_ptr<const ToolReports> toolReportsFromJson(const Json& json) {
    constexpr std::size_t maxLimitReports = 256;
    if (!json.is_object()) {
        return nullptr;
    }
    ToolReports reports;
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
    return std::make_shared<const ToolReports>(std::move(reports));
}

} // namespace turboscope
