#pragma once

#include "explain/rules/rules.h"

// What pasted tools such as ryzenadj, vcgencmd and powerd say themselves. It is of other moments than any samples.
namespace turboscope {

/// `own` is what the samples and the settings show of that limit.
Ruling weighLimitReports(const Situation& now, Limit limit, Ruling own);

/// Whether FreeBSD's level is capped, by what powerd or powerd++ printed. Nothing if neither did.
std::optional<Ruling> capByReportedLevel(const Situation& now);
/// Whether the busy CPUs run at the level that the daemon printed.
bool runsAtReportedLevel(const Situation& now);

/// What the tools' output comes to where no CPU is busy, and it shows nothing holding the clock down. It goes before an
/// idle limit, which costs a turbo step at most. Nothing where there are other findings.
std::optional<Finding> nothingReported(const Situation& now, const std::vector<Finding>& findings);
/// "ryzenadj and the kernel's log"; empty if no such tool was pasted.
std::string reportingTools(const Situation& now);
/// turbostat does not run on one.
bool isPastedRaspberryPi(const Situation& now);

} // namespace turboscope
