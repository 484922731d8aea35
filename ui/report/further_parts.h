#pragma once

#include "explain/explain.h"
#include "report/report.h"

namespace turboscope {

/// Empty where the span has nothing for that part. `explanation` is the span's.
Sections furtherSections(ReportPart part, const Timeline& timeline, TimeSpan span, const CpuScope& cpus,
                         const Explanation& explanation);

} // namespace turboscope
