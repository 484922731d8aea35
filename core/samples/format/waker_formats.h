#pragma once

#include "base/json.h"
#include "base/table.h"
#include "machine/machine.h"
#include "samples/wakers.h"

namespace turboscope {

/// A cause in words. Both parts are printable.
struct WakerLabel {
    std::string name;   ///< Such as "firefox (1234)", "Timer (1240) of firefox" or "nvme0q1".
    std::string detail; ///< Such as "its timer" or "device interrupt, IRQ 34".
};
WakerLabel labelOf(const Wakers& wakers, const WakeCause& cause);

/// "firefox (1234)"; the number alone where the name is not known.
std::string describeTask(const std::string& name, int pid);
/// " of firefox" for a thread whose own name does not tell its program; else empty.
std::string ofProgram(const Wakers& wakers, const WakeCause& cause);
/// Whole from 10 up, and never "0" for what did happen.
std::string formatWakeRate(double perS);
/// "900 wake-ups a second", with what makes the figure less than exact.
std::string describeWakeRate(const CpuWakers& cpu, WakerMethod method);
/// "Core P 1: 900 wake-ups a second", for the sum of `cpus`.
std::string wakersTitle(const Machine& machine, const Wakers& wakers, const CpuScope& cpus);
/// How the figures came about, such as "Traced for 5 s.", and what to bear in mind about those of `cpus`, or of all.
std::string describeWakerMethod(const Machine& machine, const Wakers& wakers, const CpuScope& cpus);

Table sleepsTable(const CpuWakers& cpu);

std::string wakersText(const Machine& machine, const Wakers& wakers);
Table wakersCsvTable(const Machine& machine, const Wakers& wakers);
/// As the command prints them, and as a recording keeps them.
Json wakersToJson(const Wakers& wakers);
/// The sums by program, which follow from that, and so are not recorded.
Json programWakersToJson(const Wakers& wakers);

} // namespace turboscope
