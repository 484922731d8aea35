#include "report/waker_sections.h"

#include "samples/format/waker_formats.h"
#include "samples/sample_mean.h"

#include <fmt/format.h>

namespace turboscope {

Sections wakerSections(const Timeline& timeline, TimeSpan span, const CpuScope& cpus) {
    constexpr std::size_t mostCauses = 12;
    const WakersPtr wakers = wakersOver(timeline.history.within(span));
    if (!wakers) {
        return {};
    }
    const CpuWakers sum = sumOfWakers(*wakers, cpus, mostCauses);
    if (sum.causes.empty()) {
        return {};
    }
    return {
        {.heading = wakers->method == WakerMethod::Trace ? "What woke the CPUs" : "What woke the CPUs, by an estimate",
         .table = causesTable(sum, *wakers, cpus),
         .smallPrint =
             fmt::format("{}: {}. {}", cpus.isAll() ? "All CPUs" : describeScope(cpus),
                         describeWakeRate(sum, wakers->method), describeWakerMethod(*timeline.machine, *wakers, cpus))},
        {.heading = "How long they slept", .table = sleepsTable(sum)}};
}

} // namespace turboscope
