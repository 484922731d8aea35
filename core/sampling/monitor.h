#pragma once

#include "knobs/reading/settings_reader.h"
#include "machine/devices/devices.h"
#include "samples/timeline.h"
#include "sampling/programs/program_follower.h"
#include "sampling/sampler.h"
#include "sampling/supply_follower.h"
#include "sampling/wakers/waker_follower.h"

namespace turboscope {

inline constexpr double shortestIntervalS = 0.05;
inline constexpr double longestIntervalS = 60;

/// Throws a UsageError unless the interval is in that range.
void checkInterval(double seconds);

/// Samples at an interval, follows the settings, the devices and the power supply, and tells a sink. Whoever owns it
/// does the waiting.
class Monitor {
public:
    /// Tells the machine at once; and the settings, if it is to follow them.
    Monitor(Os& os, SamplerOptions options, double intervalS, bool followSettings, UpdateSink sink);

    /// How long until tick() is due. The interval stretches where a sample takes more than half of it.
    double secondsUntilDue();
    void tick();
    /// How long until step() is due: the next tick, or before it the next look at the programs that are in focus.
    double secondsUntilStep();
    /// Does whichever of the two is next. True if that was a tick.
    bool step();

    void setInterval(double seconds);
    void reconfigure(SamplerOptions options);
    /// From the next tick, the thread that samples stays off these CPUs and the untouched ones, if any other is left.
    void keepOff(CpuSet cpus) { underTest_ = std::move(cpus); }
    /// From now on a sample carries wakers about every `spacingS`. An empty `open` ends that.
    void followWakers(WakerOpener open, double spacingS = 1);
    /// From now on samples carry programs. Only step() looks at those in focus between ticks.
    void followPrograms(ProgramFocus focus);
    void addEvent(EventKind kind, std::string text);
    /// Reads the settings now. What has changed is marked as `cause`'s doing, or as someone else's if that is empty.
    void refreshSettings(const std::string& cause = {});

    [[nodiscard]] const Sampler& sampler() const { return sampler_; }

private:
    [[nodiscard]] bool glanceIsNext() const;
    void adoptMachine();
    Strings changesSinceLastRead(const Settings& fresh);
    DevicesPtr devicesNow(bool changedByUs);
    void moveAside();
    void backOff(double costS);

    Os& os_;
    SamplerOptions options_;
    Sampler sampler_;
    SupplyFollower supply_;
    UpdateSink sink_;
    double intervalS_;
    double stretchedS_ = 0;
    double lastCostS_ = 0;
    double dueS_;
    MachinePtr machine_;
    std::unique_ptr<WakerFollower> wakers_;
    std::unique_ptr<ProgramFollower> programs_;
    CpuSet underTest_;
    bool movedAside_ = false;
    std::optional<SettingsReader> settingsReader_;
    SettingsPtr settings_;
    MachinePtr settingsMachine_; ///< As it was known when the settings were last read.
    bool latencyWasRead_ = false;
    double settingsDueS_ = 0;
    double settingsAffordableS_ = 0; ///< The earliest that they may be read again.
    double devicesDueS_ = 0;
    double lastBusyMhz_ = missing;
    int rankingReadsLeft_ = 0;
    bool dipped_ = false;       ///< The clock has fallen since the settings were read.
    bool contradicted_ = false; ///< The last sample could not have come from the settings as they were read.
};

} // namespace turboscope
