#pragma once

#include "machine/counter_terms.h"
#include "samples/figure.h"

// Every measured figure: a member of one of the two structs, and a row in one of the two tables. JSON, CSV,
// recordings, means, tables, tooltips, the exports and the turbostat reader all follow from the row.
// A new row goes at the end of its table, since the rows give the CSV columns their order.
namespace turboscope {

// How busy a CPU has to be for each word that is used of it.
/// Below this, its clock rests on too little busy time to be trusted.
inline constexpr double thinEvidenceBelowPct = 5;
/// It is awake often enough to cost its neighbours a turbo step.
inline constexpr double workingFromPct = 20;
/// Its clock is judged against max turbo.
inline constexpr double busyFromPct = 60;
/// It hardly idles at all.
inline constexpr double fullyBusyFromPct = 90;

/// One CPU over one interval.
struct CpuSample {
    int cpu = 0; ///< -1 for a log that holds only the whole machine's figures.
    ClockSource source = ClockSource::None;
    bool throttled = false;
    bool statesShareEntries = false; ///< The idle basis is entries, so a mean of statePct is weighted by wake-ups.
    float busyMhz = missing;
    float peakMhz = missing; ///< The highest busyMhz of the samples that were merged into this one.
    float avgMhz = missing;
    float requestedMhz = missing;
    float busyPct = missing;
    float stolenPct = missing;
    float wakeUpsPerS = missing;
    float interruptsPerS = missing;
    float timerPerS = missing;
    float ipisPerS = missing;
    float temperatureC = missing;
    /// By Machine::idleStates; Machine::idleBasis says what they are shares of.
    std::array<float, maxIdleStates> statePct = allMissing<float, maxIdleStates>();
    std::array<float, reachedCoreStates.size()> reachedPct = allMissing<float, reachedCoreStates.size()>();
    float coreWatts = missing;
    float idleTooDeepPct = missing;    ///< The share of idle entries that ended too soon for the state chosen.
    float idleTooShallowPct = missing; ///< The share that lasted long enough for a deeper state.

    [[nodiscard]] double idlePct() const { return std::max(100 - busyPct - knownOr(stolenPct, 0), 0.0); }
    /// Near idle, a counter's clock rests on a few microseconds and is biased low.
    [[nodiscard]] bool thinEvidence() const { return known(busyMhz) && busyPct < thinEvidenceBelowPct; }
    /// The weight of this CPU's clock in a mean. The floor keeps the probe's reading of a CPU that was never busy.
    [[nodiscard]] double busyWeight() const { return std::max(knownOr(busyPct, 100), 0.01); }
    /// Exits from idle where those are counted, else interrupts.
    [[nodiscard]] double wakeRatePerS() const { return knownOr(wakeUpsPerS, interruptsPerS); }
};

struct PackageSample {
    int package = 0;
    float watts = missing;
    float temperatureC = missing;
    float smisPerS = missing;
    std::optional<unsigned> limits; ///< limitBit()s, where they can be read.
    std::array<float, reachedPackageStates.size()> reachedPct = allMissing<float, reachedPackageStates.size()>();
    float powerLimitedPct = missing; ///< The share of time in which RAPL held the clock down. 0 proves nothing.
    float uncoreMhz = missing;       ///< At the end of the interval.
    float gpuSleepPct = missing; ///< Of the CPU's own GPU, in RC6. Reading it wakes the GPU, so the monitor never does.
    // A Ryzen's firmware gives these, each of one instant.
    float firmwareWatts = missing; ///< Only where `watts` is missing. No energy may be made of it.
    float graphicsWatts = missing;
    float ceilingMhz = missing; ///< The highest clock that it now allows the full-size cores.
    LimitWeights firmwareLimits = noLimitWeights;

    [[nodiscard]] bool limitedBy(Limit limit) const { return (limits.value_or(0) & limitBit(limit)) != 0; }
};

using CpuFigure = Figure<CpuSample>;
using PackageFigure = Figure<PackageSample>;

// clang-format off
inline constexpr auto cpuFigures = std::to_array<CpuFigure>({
    {.name = "busy_mhz", .value = &CpuSample::busyMhz, .title = "clock while busy", .unit = Unit::Mhz, .decimals = 1,
     .merge = Merge::MeanWhileBusy, .turbostat = "bzy_mhz", .text = {"Bzy_MHz", 30}, .report = {"Busy MHz", 10},
     .exports = inTrace | inComparison, .compared = {"Busy clock", 10, 0, true}},
    {.name = "avg_mhz", .value = &CpuSample::avgMhz, .title = "average clock", .unit = Unit::Mhz, .decimals = 1,
     .merge = Merge::MeanWithIdleTime, .turbostat = "avg_mhz", .text = {"Avg_MHz", 10}, .report = {"Avg MHz", 30},
     .exports = inComparison, .compared = {"", 20, 0}},
    {.name = "requested_mhz", .value = &CpuSample::requestedMhz, .title = "requested clock", .unit = Unit::Mhz,
     .decimals = 1, .text = {"Req_MHz", 40}, .exports = notExported},
    {.name = "peak_mhz", .value = &CpuSample::peakMhz, .title = "peak clock", .unit = Unit::Mhz, .decimals = 1,
     .merge = Merge::Highest, .report = {"Peak MHz", 20}, .exports = notExported},
    {.name = "busy_pct", .value = &CpuSample::busyPct, .title = "busy", .unit = Unit::Percent, .decimals = 2,
     .source = "load", .turbostat = "busy% %busy %c0", .text = {"Busy%", 20, 2},
     .exports = inTrace | inComparison, .compared = {"", 30, 1, true}},
    {.name = "stolen_pct", .value = &CpuSample::stolenPct, .title = "stolen", .unit = Unit::Percent, .decimals = 2,
     .quietAtZero = true, .source = "load", .text = {"Stolen%", 50, 2}, .exports = inTrace},
    {.name = "wake_ups_per_s", .value = &CpuSample::wakeUpsPerS, .title = "wake-ups from sleep", .unit = Unit::PerSecond,
     .decimals = 1, .total = Total::Sum, .source = "idle-states", .text = {"Wake/s", 110},
     .exports = inMetrics | inComparison,
     .metric = {"turboscope_cpu_wakeups_total", "Wake-ups from sleep."}, .compared = {"Wake-ups", 110, 0, true}},
    {.name = "interrupts_per_s", .value = &CpuSample::interruptsPerS, .title = "all interrupts",
     .unit = Unit::PerSecond, .decimals = 1, .total = Total::Sum, .source = "interrupts", .turbostat = "irq",
     .text = {"IRQ/s", 120},
     .exports = inComparison, .compared = {"Interrupts", 120, 0}},
    {.name = "timer_per_s", .value = &CpuSample::timerPerS, .title = "timer", .unit = Unit::PerSecond, .decimals = 1,
     .total = Total::Sum, .source = "interrupts",
     .exports = notExported},
    {.name = "ipis_per_s", .value = &CpuSample::ipisPerS, .title = "IPIs", .unit = Unit::PerSecond, .decimals = 1,
     .total = Total::Sum, .source = "interrupts",
     .exports = notExported},
    {.name = "temperature_c", .value = &CpuSample::temperatureC, .title = "temperature", .unit = Unit::Celsius,
     .decimals = 1, .total = Total::Highest, .perCore = true, .source = "temperature", .turbostat = "coretmp ctmp",
     .text = {"Temp_C", 130}, .exports = notExported},
    {.name = "core_watts", .value = &CpuSample::coreWatts, .title = "core power", .unit = Unit::Watts, .decimals = 2,
     .total = Total::Sum, .perCore = true, .source = "energy", .turbostat = "corwatt", .text = {"CorWatt", 140, 2},
     .report = {"Core W", 110, 1},
     .exports = inMetrics | inTrace,
     .metric = {"turboscope_core_joules_total", "The energy of a core, under its first CPU."}},
    {.name = "idle_too_deep_pct", .value = &CpuSample::idleTooDeepPct, .title = "idle state too deep",
     .unit = Unit::Percent, .decimals = 2, .merge = Merge::MeanOfIdleEntries, .source = "idle-states",
     .text = {"Deep%", 112}, .report = {"Too deep %", 120}, .exports = notExported},
    {.name = "idle_too_shallow_pct", .value = &CpuSample::idleTooShallowPct, .title = "idle state too shallow",
     .unit = Unit::Percent, .decimals = 2, .merge = Merge::MeanOfIdleEntries, .source = "idle-states",
     .text = {"Shallow%", 114}, .report = {"Too shallow %", 130},
     .exports = notExported},
});

inline constexpr auto packageFigures = std::to_array<PackageFigure>({
    {.name = "watts", .value = &PackageSample::watts, .title = "package power", .unit = Unit::Watts, .decimals = 2,
     .total = Total::Sum, .source = "energy", .turbostat = "pkgwatt pkg_w", .text = {"{} W", 10, 2},
     .metric = {"turboscope_package_joules_total", "The energy of a package."}, .compared = {"", 130, 2, true}},
    {.name = "temperature_c", .value = &PackageSample::temperatureC, .title = "temperature", .unit = Unit::Celsius,
     .decimals = 1, .total = Total::Highest, .source = "temperature", .turbostat = "pkgtmp ptmp", .text = {"{} C", 20},
     .track = "°C", .compared = {"", 160, 1, true}},
    {.name = "smis_per_s", .value = &PackageSample::smisPerS, .title = "SMIs", .unit = Unit::PerSecond, .decimals = 2,
     .total = Total::Highest, .quietAtZero = true, .source = "msr", .turbostat = "smi", .text = {"{} SMIs/s", 110, 2},
     .exports = inMetrics},
    {.name = "power_limited_pct", .value = &PackageSample::powerLimitedPct, .title = "power-limited",
     .unit = Unit::Percent, .decimals = 2, .total = Total::Highest, .quietAtZero = true, .source = "msr",
     .turbostat = "pkg_%", .text = {"power-limited {}% of the time", 120, 2},
     .metric = {"", "Time in which a RAPL power limit held the clock down."}, .compared = {"", 140}},
    {.name = "uncore_mhz", .value = &PackageSample::uncoreMhz, .title = "uncore clock", .unit = Unit::Mhz,
     .decimals = 1, .source = "msr", .turbostat = "uncmhz", .text = {"uncore {} MHz", 30},
     .compared = {"", 150, 0}},
    {.name = "gpu_sleep_pct", .value = &PackageSample::gpuSleepPct, .title = "GPU asleep", .unit = Unit::Percent,
     .decimals = 2, .turbostat = "gfx%rc6", .text = {"GPU asleep {}%", 130, 1}, .exports = notExported},
    {.name = "firmware_watts", .value = &PackageSample::firmwareWatts, .title = "power reported by firmware",
     .unit = Unit::Watts, .decimals = 2, .total = Total::Sum, .source = "gpu-metrics",
     .text = {"{} W reported by firmware", 12, 1},
     .metric = {"turboscope_package_firmware_watts", "The package's power at one instant, as its firmware reports it."},
     .compared = {"", 132}},
    {.name = "graphics_watts", .value = &PackageSample::graphicsWatts, .title = "graphics power", .unit = Unit::Watts,
     .decimals = 2, .total = Total::Sum, .source = "gpu-metrics", .text = {"graphics {} W", 14, 1},
     .metric = {"turboscope_package_graphics_watts", "The built-in graphics' power at one instant."},
     .compared = {"", 134}},
    {.name = "ceiling_mhz", .value = &PackageSample::ceilingMhz, .title = "enforced ceiling", .unit = Unit::Mhz,
     .decimals = 0, .source = "gpu-metrics", .text = {"ceiling {} MHz", 28}, .compared = {"", 148, 0}},
});
// clang-format on

} // namespace turboscope
