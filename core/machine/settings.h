#pragma once

#include "machine/machine.h"

namespace turboscope {

enum class TurboState { Unknown, Absent, On, Off, FirmwareOff };
inline constexpr EnumNames<TurboState, 5> turboStateNames{{"unknown", "absent", "on", "off", "firmware-off"}};

struct PolicySettings {
    std::string name;
    CpuSet cpus;
    std::string governor;
    std::string epp;
    double minMhz = missing;
    double maxMhz = missing;
    /// What `maxMhz` reads when nothing caps it.
    double uncappedMhz = missing;
};

/// The power settings at one moment. What a machine lacks is empty or `missing`.
struct Settings {
    TurboState turbo = TurboState::Unknown;
    std::string turboEvidence; ///< The node that says so, and its value.
    std::vector<PolicySettings> policies;
    double maxPerfPct = missing;
    std::map<int, std::string> idleLimit;  ///< By CPU: the deepest state that is switched on.
    std::map<int, double> resumeLatencyUs; ///< By CPU, where a limit is set.
    double latencyLimitUs = missing;       ///< Asked of all CPUs through /dev/cpu_dma_latency.
    std::string latencyHolder;
    std::string smt;
    std::string clocksource;
    double powerLimitW = missing;
    std::map<std::string, std::string> tunables; ///< FreeBSD's timer and scheduler knobs, by knob name.
    Strings daemons;                             ///< Running programs that are known to write these settings.
};

using SettingsPtr = std::shared_ptr<const Settings>;
using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// Reads the settings again and again through nodes that it keeps open.
class SettingsReader {
public:
    explicit SettingsReader(Os& os) : os_(os) {}
    /// Leaves out `daemons`, whose search costs far more than all the rest.
    Settings read(const Machine& machine);

private:
    std::string text(const std::string& name);
    void readLinux(const Machine& machine, Settings& settings);
    void readLinuxTurbo(Settings& settings);
    void readLinuxIdleLimits(const Machine& machine, Settings& settings);
    void readFreeBsd(const Machine& machine, Settings& settings);
    void readFreeBsdLevel(const FrequencyPolicy& policy, Settings& settings);

    Os& os_;
    std::map<std::string, std::unique_ptr<Node>> nodes_;
    std::optional<Strings> powerZones_;
    std::optional<bool> powerdRuns_;
};

Settings readSettings(Os& os, const Machine& machine);
Strings runningDaemons(Os& os);

/// Each setting that has a value, under its knob's name, such as {"idle-limit", "C1 on CPUs 0-1; C3 on CPUs 2-3"}.
NamedValues listSettings(const Settings& settings);
/// "turbo: on -> off" for each entry that differs.
Strings describeDifferences(const NamedValues& before, const NamedValues& after);

inline const std::string clocksourceFolder = "/sys/devices/system/clocksource/clocksource0/";
/// The stem of each package's long-term power limit, such as ".../intel-rapl:0/constraint_0_".
Strings powerLimitStems(Os& os);
/// The folder of each package's RAPL zone, by package.
std::multimap<int, std::string> packagePowerZones(Os& os);
/// The sysctls behind FreeBSD's own knobs, by knob name.
NamedValues freeBsdTunables(Os& os);

} // namespace turboscope
