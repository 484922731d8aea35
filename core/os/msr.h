#pragma once

#include <array>
#include <cstdint>

// Intel's are from its Software Developer's Manual, volume 4; all are in Linux's arch/x86/include/asm/msr-index.h.
namespace turboscope::msr {

inline constexpr std::uint32_t tsc = 0x10;
inline constexpr std::uint32_t smiCount = 0x34;
inline constexpr std::uint32_t busFrequency = 0xCD;
inline constexpr std::uint32_t platformInfo = 0xCE;
inline constexpr std::uint32_t packageStateLimit = 0xE2;
inline constexpr std::uint32_t mperf = 0xE7;
inline constexpr std::uint32_t aperf = 0xE8;
inline constexpr std::uint32_t perfStatus = 0x198;
inline constexpr std::uint32_t miscEnable = 0x1A0;
inline constexpr std::uint32_t temperatureTarget = 0x1A2;
inline constexpr std::uint32_t turboRatios = 0x1AD;
inline constexpr std::uint32_t turboRatios1 = 0x1AE;
inline constexpr std::uint32_t turboRatios2 = 0x1AF;
inline constexpr std::uint32_t packageThermStatus = 0x1B1;
inline constexpr std::uint32_t raplUnits = 0x606;
inline constexpr std::uint32_t packagePowerLimit = 0x610;
inline constexpr std::uint32_t packageEnergy = 0x611;
inline constexpr std::uint32_t packageThrottledTime = 0x613;
inline constexpr std::uint32_t uncoreRatio = 0x621;
inline constexpr std::uint32_t nominalTdpRatio = 0x648;
inline constexpr std::uint32_t limitReasons = 0x64F;
inline constexpr std::uint32_t efficientTurboRatios = 0x650;
inline constexpr std::uint32_t efficientTurboCounts = 0x651;
inline constexpr std::uint32_t atomRatios = 0x66A;
inline constexpr std::uint32_t atomTurboRatios = 0x66C;
inline constexpr std::uint32_t haswellLimitReasons = 0x690;
inline constexpr std::uint32_t hwpCapabilities = 0x771;
inline constexpr std::uint32_t amdConfiguration = 0xC0010015;
inline constexpr std::uint32_t amdPState0 = 0xC0010064;
inline constexpr std::uint32_t amdRaplUnits = 0xC0010299;
inline constexpr std::uint32_t amdCoreEnergy = 0xC001029A;
inline constexpr std::uint32_t amdPackageEnergy = 0xC001029B;

/// The residency counters, in the order of their C-states. See Linux's arch/x86/events/intel/cstate.c.
inline constexpr std::array<std::uint32_t, 4> coreResidencies{0x660, 0x3FC, 0x3FD, 0x3FE};
inline constexpr std::array<std::uint32_t, 7> packageResidencies{0x60D, 0x3F8, 0x3F9, 0x3FA, 0x630, 0x631, 0x632};

/// Those that describe a model, and are the same on each of its CPUs.
inline constexpr std::array ofModel{
    busFrequency,         platformInfo,    perfStatus,       miscEnable,           turboRatios,
    turboRatios1,         turboRatios2,    nominalTdpRatio,  efficientTurboRatios, atomRatios,
    efficientTurboCounts, atomTurboRatios, amdConfiguration, amdPState0,           packagePowerLimit,
    temperatureTarget,    raplUnits,       packageStateLimit};

} // namespace turboscope::msr
