#pragma once

#include "machine/devices/devices.h"
#include "samples/package_sleep.h"

namespace turboscope {

/// What a machine's sleep comes to.
enum class SleepState {
    NotIdle,   ///< It was at work.
    Uncounted, ///< Nothing shows how deeply its package sleeps, and nothing was found in its cores.
    Normal,    ///< The package sleeps as deeply as can be expected of it.
    Shallow,   ///< Its cores or its package stop short.
};
inline constexpr EnumNames<SleepState, 4> sleepStateNames{{"not-idle", "uncounted", "normal", "shallow"}};

inline constexpr const char* idleSearchCommand = "turboscope-cli tune --goal idle";

/// For the causes of a low clock, in the answer to an idle paste.
inline constexpr const char* notShownWhileIdle = "An idle machine does not show what would hold its clock down.";

/// How deeply an idle machine sleeps. What stops it is among the findings of the explanation that holds this.
struct SleepDepth {
    SleepState state = SleepState::Uncounted;
    double idleS = missing;   ///< The time that the figures are the mean of.
    bool sinceChange = false; ///< Earlier samples were taken under other settings, and are left out.
    double busyPct = missing;
    double coresPct = missing; ///< Of the time, deeper than C1.
    std::string coreStates;    ///< "C6 or deeper".
    bool coresCounted = false; ///< By the hardware, which may refuse what the OS asks for.
    double wakeUpsPerS = missing;
    PackageSleep package;
    PackageSample shares; ///< Of the package that `package` is of.
    /// The package's shares are of the time that it slept, since the time that passed is not known.
    bool packageSharesAreRatios = false;
    double watts = missing;
    /// The likeliest first. Empty where the package sleeps as it should.
    std::vector<DeviceGate> suspects;
    Strings unread; ///< What could not be seen of the devices.

    std::string figures; ///< All of the above in a few sentences.
    std::string lead;    ///< "The cores sleep well, but the package stops at PC2."
    std::string rest;    ///< "Likely the network card, whose link has power saving off."
    std::string brief;   ///< For a tile: "package stops at PC2". Empty where the package is not counted.
    /// The explanation's first finding is about sleep, and not about the clock.
    bool leads = true;
    bool isQuestion = false; ///< It is an idle paste, whose author did not ask about the clock.
};

} // namespace turboscope
