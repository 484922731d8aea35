#pragma once

#include "machine/machine.h"
#include "samples/figures.h"
#include "samples/programs.h"
#include "samples/wakers.h"

namespace turboscope {

/// A few words on how a source measures.
std::string_view describeSource(ClockSource source);
/// Whether it gives a mean over the interval, as against the clock at one instant.
bool coversInterval(ClockSource source);

struct Sample {
    double timeS = 0; ///< The end of the interval: Unix time, or counted from 0 in a log without timestamps.
    double durationS = 0;
    bool gap = false;            ///< The interval held a suspend or a hotplug, so its figures are all missing.
    std::vector<CpuSample> cpus; ///< The online ones, rising by number.
    std::vector<PackageSample> packages;
    std::string busiestInterrupt;
    float batteryW = missing; ///< What the batteries give while they discharge. Read only while a CPU is busy.
    /// Null unless they were asked for. They cover the time since the last sample that had any.
    WakersPtr wakers;
    ProgramsPtr programs; ///< The same holds for these.

    [[nodiscard]] const CpuSample* find(int cpu) const;
    /// No CPU is working, and all together are less busy than one could be.
    [[nodiscard]] bool nearlyIdle() const;
    [[nodiscard]] double watts() const;
    /// The hottest package, else the hottest core.
    [[nodiscard]] double temperatureC() const;
};

using SamplePtr = std::shared_ptr<const Sample>;

/// Of our own texts, only those of a load, a pin and its end may name a command or a program.
enum class EventKind { Note, Load, Setting, Gap, Pin, Unpin, Plug, Unplug, Resume };
inline constexpr EnumNames<EventKind, 9> eventKindNames{
    {"note", "load", "setting", "gap", "pin", "unpin", "plug", "unplug", "resume"}};

inline bool isPowerEvent(EventKind kind) {
    return kind == EventKind::Plug || kind == EventKind::Unplug || kind == EventKind::Resume;
}

struct Event {
    double timeS = 0;
    EventKind kind = EventKind::Note;
    std::string text;
};

} // namespace turboscope
