#pragma once

#include "machine/power_zones.h"
#include "machine/settings.h"
#include "os/os.h"

namespace turboscope {

/// Reads the settings again and again through nodes that it keeps open.
class SettingsReader {
public:
    explicit SettingsReader(Os& os) : os_(os) {}
    /// Leaves out the power supply, and `daemons`, whose search costs far more than all the rest. A node whose reading
    /// would wake a CPU in `untouched` is read only the first time.
    Settings read(const Machine& machine, const CpuSet& untouched = {});

private:
    struct OpenNode {
        std::unique_ptr<Node> node;
        std::string lastText;
    };

    /// `woken` is the CPU that the kernel interrupts to answer.
    std::string text(const std::string& name, int woken = -1);
    void readTunables(Platform platform, Settings& settings);
    void readLinux(const Machine& machine, Settings& settings);
    void readLinuxPolicy(const FrequencyPolicy& policy, Settings& settings);
    void readLinuxTurbo(const Machine& machine, Settings& settings);
    void readLinuxIdleLimits(const Machine& machine, Settings& settings);
    void readLinuxIdleBarrier(const Machine& machine, Settings& settings);
    void readLinuxPowerLimits(const Machine& machine, Settings& settings);
    void readFreeBsd(const Machine& machine, Settings& settings);
    void readFreeBsdLevel(const FrequencyPolicy& policy, Settings& settings);
    void readFreeBsdIdleLimits(const Machine& machine, Settings& settings);
    void readFreeBsdEpp(const Machine& machine, Settings& settings);

    Os& os_;
    CpuSet untouched_;
    std::map<std::string, OpenNode> nodes_;
    std::optional<std::vector<PowerZone>> powerZones_;
    bool eppScaleIsRaw_ = false;
};

/// Has `devices` only for a capture. A live survey opens hundreds of files, so it is left to those who need it.
Settings readSettings(Os& os, const Machine& machine);
Strings runningDaemons(Os& os);

inline const std::string clocksourceFolder = "/sys/devices/system/clocksource/clocksource0/";
/// The arguments on Linux's command line that can keep CPUs out of deep idle states.
Strings idleBootArguments(std::string_view commandLine);

/// The words of Linux's command line that bear on timers, idle states, clocks, scheduling or mitigations. The others
/// are left out, since they name the user's disks and hosts, and recordings are shared.
std::string speedBootArguments(std::string_view commandLine);

} // namespace turboscope
