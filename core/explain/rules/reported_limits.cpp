#include "explain/rules/reported_limits.h"

#include "machine/tool_reports.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

using LimitReports = std::vector<const LimitReport*>;

/// Below this, samples speak against heat, and a daemon's level is not lowered for it.
constexpr double reportedHeatFromC = 80;

struct ToolAdvice {
    const char* command; ///< That shows the limits while the machine is slow.
    const char* forHeat;
    const char* forPower;
};

/// In the order of ReportingTool.
constexpr auto toolAdvice = std::to_array<ToolAdvice>({
    {"sudo ryzenadj --info", "Improve the cooling, or choose the firmware's performance profile, which sets the limit.",
     "Plug in the charger and choose the firmware's performance profile, or raise the limit with ryzenadj if the "
     "cooling allows."},
    {"sudo throttled --monitor", "Check the fan, the heat sink and its paste, and Trip_Temp_C in /etc/throttled.conf.",
     "Plug in the charger, or raise the limit in /etc/throttled.conf if the cooling allows."},
    {"sudo turbostat -n 1", "Check the fan, the heat sink and its paste.", ""},
    {"vcgencmd measure_clock arm; vcgencmd measure_temp; vcgencmd get_throttled",
     "Fit a heat sink or a fan, and let air reach the board.", ""},
    {"sysctl dev.cpu.0.freq_levels; powerd -v", "", ""},
    {"powerd++ -f -v", "Check the fan, the heat sink and its paste, and the range that -H gives powerd++.", ""},
});
static_assert(toolAdvice.size() == reportingToolNames.names.size());

const ToolAdvice& adviceOf(ReportingTool tool) {
    return toolAdvice.at(static_cast<std::size_t>(tool));
}

std::string_view nameOfTool(ReportingTool tool, bool startsSentence = true) {
    if (tool == ReportingTool::KernelLog) {
        return startsSentence ? "The kernel's log" : "the kernel's log";
    }
    return reportingToolNames.of(tool);
}

Prose askToRepeat(const std::string& because, ReportingTool tool) {
    return {because + "While the machine is slow, run this and paste its output: ", adviceOf(tool).command};
}

template <typename Wanted>
LimitReports limitReportsWhere(const Situation& now, Wanted wanted) {
    LimitReports found;
    if (now.settings.toolReports) {
        for (const LimitReport& report : now.settings.toolReports->limits) {
            if (wanted(report)) {
                found.push_back(&report);
            }
        }
    }
    return found;
}

/// Of the tool's limits, the one that was reached in most readings. 0 if none was.
int mostReadingsAtALimit(const Situation& now, ReportingTool tool) {
    const LimitReports reached = limitReportsWhere(
        now, [&](const LimitReport& report) { return report.tool == tool && report.state == LimitState::Reached; });
    return static_cast<int>(maxOf(reached, &LimitReport::readingsInState, 0));
}

/// One sentence, for a limit that is not clear.
std::string describeLimitReport(const LimitReport& report) {
    std::string figures = report.figures.empty() ? "" : ": " + report.figures;
    if (report.state != LimitState::ReachedEarlier && report.readingsInState < report.readings) {
        figures += fmt::format(", in {} of {} readings", report.readingsInState, report.readings);
    }
    static const std::map<LimitState, const char*> verbs{{LimitState::Near, "is close to holding"},
                                                         {LimitState::ReachedEarlier, "has held"},
                                                         {LimitState::LikelyReached, "likely holds"},
                                                         {LimitState::Reached, "holds"}};
    return fmt::format("{} shows that {} {} the clock down{}{}.", nameOfTool(report.tool), report.name,
                       verbs.at(report.state), report.state == LimitState::ReachedEarlier ? " at some time" : "",
                       figures);
}

std::string describeClearLimits(const LimitReports& clear) {
    const Strings names = mapped(clear, [](const LimitReport* report) {
        return report->figures.empty() ? report->name : fmt::format("{}, at {}", report->name, report->figures);
    });
    return fmt::format("{} shows no throttling{} by {}.", nameOfTool(clear.front()->tool),
                       clear.front()->state == LimitState::ClearSinceBoot ? " since boot" : "",
                       join(names, "; or by "));
}

const char* remedyForReport(const LimitReport& report) {
    if (report.limit == Limit::Prochot) {
        return "Use a stronger power supply and a short, thick cable, and unplug what draws power from the board.";
    }
    return report.limit == Limit::Thermal ? adviceOf(report.tool).forHeat : adviceOf(report.tool).forPower;
}

bool samplesAreCool(const Situation& now) {
    return now.loaded() && hottestC(*now.recent) < reportedHeatFromC;
}

Ruling limitReached(const Situation& now, const LimitReport& report, const std::string& evidence, Ruling own) {
    if (auto* finding = std::get_if<Finding>(&own)) {
        finding->evidence += ' ' + evidence;
        finding->likely = finding->likely && report.state != LimitState::Reached;
        return own;
    }
    const bool samplesDiffer = now.loaded() && (!now.fallsShort() || std::holds_alternative<RuledOut>(own));
    if (report.state == LimitState::ReachedEarlier) {
        if (samplesDiffer || (report.limit == Limit::Thermal && samplesAreCool(now))) {
            return NotChecked(askToRepeat(evidence + " The samples do not show it. ", report.tool));
        }
        return Finding{.evidence = evidence + " That is history, so it may be over.",
                       .remedy = askToRepeat(fmt::format("{} ", remedyForReport(report)),
                                             isPastedRaspberryPi(now) ? ReportingTool::Vcgencmd : report.tool),
                       .likely = true};
    }
    const bool samplesMayBeFine = now.loaded() && !known(now.allowedMhz) && !now.isFarBelowNominal();
    const bool isBrief = 2.0 * report.readingsInState < mostReadingsAtALimit(now, report.tool);
    return Finding{.evidence =
                       evidence + (samplesDiffer ? " The samples are of another moment, and do not show it." : ""),
                   .remedy = remedyForReport(report),
                   .costMhz = samplesDiffer ? missing : now.shortfallMhz(),
                   .likely = report.state != LimitState::Reached || isBrief || samplesDiffer || samplesMayBeFine};
}

/// One instant's reading rules a limit out only if another limit shows that the machine was loaded then.
Ruling limitsClear(const Situation& now, const LimitReports& reports, Ruling own) {
    const LimitReport& first = *reports.front();
    const bool allRead = std::ranges::all_of(reports, [&](const LimitReport* report) {
        return report->state != LimitState::Unread && report->tool == first.tool;
    });
    // Under-voltage is only one of the board's ways to hold the clock down.
    if (!allRead || first.limit == Limit::Prochot || !std::holds_alternative<NotChecked>(own) ||
        (first.limit == Limit::Thermal && now.recent != nullptr && hottestC(*now.recent) >= reportedHeatFromC)) {
        return own;
    }
    if (first.state == LimitState::ClearSinceBoot || mostReadingsAtALimit(now, first.tool) > 0) {
        return RuledOut("{}", describeClearLimits(reports));
    }
    return NotChecked(askToRepeat(describeClearLimits(reports) + " The load then is not known. ", first.tool));
}

const LevelReport* reportedLevel(const Situation& now) {
    const auto& reports = now.settings.toolReports;
    return reports && reports->level && now.machine.frequencyDriver != "hwpstate_intel" ? &*reports->level : nullptr;
}

std::string describeHighestLevel(const LevelReport& level) {
    return fmt::format("Under load, {} selects {:.0f} MHz, the highest level{}, so no cap holds.",
                       nameOfTool(level.tool), level.mhz, level.mhz < level.topMhz ? " below turbo" : "");
}

/// The level 1 MHz above the base is turbo, whose lack is a cause of its own.
bool isUncapped(const LevelReport& level) {
    return level.mhz > level.topMhz - 1.5;
}

} // namespace

Ruling weighLimitReports(const Situation& now, Limit limit, Ruling own) {
    LimitReports reports = limitReportsWhere(now, [&](const LimitReport& report) { return report.limit == limit; });
    if (reports.empty()) {
        return own;
    }
    const LimitState worst = std::ranges::max(reports, {}, &LimitReport::state)->state;
    if (worst < LimitState::Near) {
        return limitsClear(now, reports, std::move(own));
    }
    std::erase_if(reports, [&](const LimitReport* report) { return report->state != worst; });
    const std::string evidence =
        join(mapped(reports, [](const LimitReport* report) { return describeLimitReport(*report); }), " ");
    if (worst != LimitState::Near) {
        return limitReached(now, *reports.front(), evidence, std::move(own));
    }
    return isFound(own) ? own : NotChecked(askToRepeat(evidence + ' ', reports.front()->tool));
}

std::optional<Ruling> capByReportedLevel(const Situation& now) {
    const LevelReport* level = reportedLevel(now);
    if (level == nullptr) {
        return std::nullopt;
    }
    const std::string_view daemon = nameOfTool(level->tool);
    if (!known(level->mhz)) {
        return NotChecked(askToRepeat(fmt::format("{} shows no steady level under load. ", daemon), level->tool));
    }
    if (isUncapped(*level)) {
        return RuledOut("{}", describeHighestLevel(*level));
    }
    if (!known(level->topMhz) && !level->belowTop) {
        return NotChecked({fmt::format("Under load, {} selects {:.0f} MHz, which is a cap only if there is a higher "
                                       "level. Run this and paste its output: ",
                                       daemon, level->mhz),
                           "sysctl dev.cpu.0.freq_levels"});
    }
    return Finding{
        .evidence = fmt::format(
            "Under load{}, {} shows that the level stays at {:.0f}{}.",
            known(level->celsius) ? fmt::format(" and at {:.0f} °C", level->celsius) : "", daemon, level->mhz,
            known(level->topMhz) ? fmt::format(" of {:.0f} MHz", level->topMhz) : " MHz, below the highest"),
        .remedy = fmt::format("Look at {}'s mode and maximum, in /etc/rc.conf or on its command line. If it has none, "
                              "the kernel's cooling (hw.acpi.thermal) or the firmware holds the level.",
                              daemon),
        .costMhz = knownOr(now.top.mhz, level->topMhz) - level->mhz,
        .likely = level->celsius >= reportedHeatFromC};
}

bool runsAtReportedLevel(const Situation& now) {
    const LevelReport* level = reportedLevel(now);
    return level != nullptr && now.reaches(level->mhz);
}

std::optional<Finding> nothingReported(const Situation& now, const std::vector<Finding>& findings) {
    if (now.loaded() ||
        std::ranges::any_of(findings, [](const Finding& each) { return each.cause != causeNamed("idle-limit"); })) {
        return std::nullopt;
    }
    if (const LevelReport* level = reportedLevel(now)) {
        if (level->mhz >= level->topMhz) {
            return Finding{.evidence = describeHighestLevel(*level),
                           .remedy = "A level is only what the OS asks for. " + needsLoad(now).step};
        }
        const auto ruling = capByReportedLevel(now);
        const auto* open = ruling ? std::get_if<NotChecked>(&*ruling) : nullptr;
        return open == nullptr
                   ? std::nullopt
                   : std::optional(Finding{.evidence = "What was read does not show whether the level is capped.",
                                           .remedy = open->step});
    }
    const LimitReports reports = limitReportsWhere(now, [](const LimitReport&) { return true; });
    if (reports.empty()) {
        return std::nullopt;
    }
    const LimitReport& worst = *std::ranges::max(reports, {}, &LimitReport::state);
    if (worst.state > LimitState::Near) {
        return std::nullopt;
    }
    if (worst.state == LimitState::ClearSinceBoot) {
        return Finding{.evidence = fmt::format("{} shows no throttling since boot, by heat or by under-voltage.",
                                               nameOfTool(worst.tool)),
                       .remedy = needsLoad(now).step};
    }
    return Finding{.evidence = fmt::format("No limit that was read from {} is reached, but the load then is not known.",
                                           reportingTools(now)),
                   .remedy = askToRepeat("", worst.tool)};
}

std::string reportingTools(const Situation& now) {
    Strings names;
    for (const LimitReport* report : limitReportsWhere(now, [](const LimitReport&) { return true; })) {
        addOnce(names, std::string(nameOfTool(report->tool, false)));
    }
    if (const LevelReport* level = reportedLevel(now)) {
        addOnce(names, std::string(nameOfTool(level->tool)));
    }
    return joinWithAnd(names);
}

bool isPastedRaspberryPi(const Situation& now) {
    return !limitReportsWhere(now, [](const LimitReport& report) {
                return report.tool == ReportingTool::Vcgencmd || report.limit == Limit::Prochot;
            }).empty();
}

} // namespace turboscope
