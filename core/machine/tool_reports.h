#pragma once

#include "machine/counter_terms.h"

#include <string>
#include <vector>

// What pasted tools say of a CPU's limits and sleep, where they give no samples and no kernel node holds it.
namespace turboscope {

enum class ReportingTool { Ryzenadj, Throttled, KernelLog, Vcgencmd, Powerd, Powerdxx };
inline constexpr EnumNames<ReportingTool, 6> reportingToolNames{
    {"ryzenadj", "throttled", "dmesg", "vcgencmd", "powerd", "powerd++"}};

/// Of several readings of one limit, the one that is latest in this list counts.
enum class LimitState {
    Unread,         ///< The tool prints it, but the paste leaves it out.
    Clear,          ///< At that instant, whose load is not known.
    ClearSinceBoot, ///< The hardware remembers the limit, and has never reached it.
    Near,
    ReachedEarlier,
    LikelyReached,
    Reached,
};
inline constexpr EnumNames<LimitState, 7> limitStateNames{
    {"unread", "clear", "clear-since-boot", "near", "reached-earlier", "likely-reached", "reached"}};

/// One limit, over all of a tool's readings.
struct LimitReport {
    ReportingTool tool = ReportingTool::Ryzenadj;
    Limit limit = Limit::Power; ///< Prochot stands for any demand of the board's, such as under-voltage.
    std::string name;           ///< In sentences: "the sustained power limit (STAPM)".
    LimitState state = LimitState::Unread;
    std::string figures; ///< What the tool printed with that state, such as "8.99 of 9 W". May be empty.
    int readings = 1;
    int readingsInState = 1;
};

/// The level that one of FreeBSD's daemons keeps a loaded CPU at.
struct LevelReport {
    ReportingTool tool = ReportingTool::Powerd;
    double mhz = missing;     ///< The lowest that it settled at; `missing` if it never settled under load.
    double topMhz = missing;  ///< The CPU's highest level.
    bool belowTop = false;    ///< The output itself shows that there is a higher level.
    double celsius = missing; ///< At that level.
};

/// One row of powertop's overview. Its name is untrusted text.
struct ReportedWaker {
    std::string name;     ///< A program's name without its path and arguments, or a function's or an interrupt's.
    std::string category; ///< In lower case: "process", "timer", "interrupt" or "kwork".
    int pid = 0;
    double perS = 0;
};

struct WakeReport {
    double perS = missing;             ///< Of the whole machine.
    double cpuPct = missing;           ///< Of one CPU.
    std::vector<ReportedWaker> wakers; ///< Busiest first.
};

/// pmc_core's package_cstate_show, which counts time and gives no shares.
struct PackageCounts {
    /// By reachedPackageStates: what the last listing adds to the first, or with only one, all since boot.
    std::array<double, reachedPackageStates.size()> seconds = allMissing<double, reachedPackageStates.size()>();
    bool sinceBoot = false; ///< That includes suspend, in which any machine sleeps deeply.
};

struct ToolReports {
    std::optional<WakeReport> wakeUps;
    std::optional<PackageCounts> packageCounts;
    std::vector<LimitReport> limits;
    std::optional<LevelReport> level;
    std::string gpuMetricsHex; ///< The one reading that a capture holds.
};

} // namespace turboscope
