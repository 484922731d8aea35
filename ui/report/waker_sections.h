#pragma once

#include "base/document.h"
#include "samples/timeline.h"

namespace turboscope {

/// What woke these CPUs, or all, and how long they slept. Empty if the span holds no wakers.
Sections wakerSections(const Timeline& timeline, TimeSpan span, const CpuScope& cpus);

} // namespace turboscope
