#pragma once

#include "samples/timeline.h"

#include <functional>

// What the last change of a setting did, from the samples on either side of it.
// No statistical test is made.
namespace turboscope {

/// The stretches on either side of the last change of a setting, without the interval that holds it or any other event.
/// They last a few seconds, and the second stops growing at the length of the first. After a device's change,
/// the second is empty until the device has had time to settle.
std::optional<std::pair<TimeSpan, TimeSpan>> spansAroundLastChange(const Timeline& timeline);

/// One figure, as shown. An unknown value is "-".
struct BeforeAndAfter {
    std::string name;
    std::string before;
    std::string after;
    std::string change; ///< "+4.0%"; empty where there is no ratio.
};

/// The loaded CPUs' clock, the package's sleep, the work rate, the power, the work for each joule, and how the other
/// cores sleep. Without a load the clock is that of all CPUs. `workloadFigures` gives each built-in workload's mean
/// figure in a span.
std::vector<BeforeAndAfter>
effectBetween(const Timeline& timeline, const std::pair<TimeSpan, TimeSpan>& spans,
              const std::function<std::map<std::string, double>(TimeSpan)>& workloadFigures);

} // namespace turboscope
