#pragma once

#include "machine/machine.h"
#include "machine/registers.h"

// The steps of detectMachine(), in their order. Each fills in only what those before it left unknown.
namespace turboscope {

/// What is learnt on the way, and dropped once the kinds of core are settled.
struct DetectionNotes {
    /// By CPU, where the OS or the CPU tells kinds apart. Higher is faster.
    std::map<int, int> coreClass;
    std::string baseOrigin;
    std::string maxOrigin;
    bool turboFlagRead = false;    ///< The `ida` or `cpb` flag would have been seen if the CPU had it.
    bool turboTableIsFlat = false; ///< The turbo table holds only the base ratio.
    /// Where the OS's turbo switch stands, if it has one.
    std::optional<bool> turboSwitchOn;
    bool switchSetsDisableBit = false; ///< acpi-cpufreq turns turbo off by the bit that firmware uses.
    bool maxIsTheCpusOwn = false;      ///< On AMD: the kernel did not put a constant in its place.
    std::vector<CacheGroup> caches;    ///< One entry for each cache.
};

inline constexpr const char* amdRankingFile = "amd_pstate_prefcore_ranking";

inline constexpr int performanceClass = 3;
inline constexpr int efficientClass = 2;
inline constexpr int lowPowerClass = 1;

void readLinuxMachine(Os& os, Machine& machine, DetectionNotes& notes);
void readLinuxL3Domains(Os& os, Machine& machine);
void readLinuxCoreCaches(Os& os, const Machine& machine, DetectionNotes& notes);
void readLinuxBoostRanges(Os& os, Machine& machine, DetectionNotes& notes);
void readLinuxThrottlePoint(Os& os, Machine& machine);
/// By CPU, from `cpu_capacity`.
void classifyByCapacity(const std::map<int, int>& capacities, DetectionNotes& notes);
/// Only x86 has a flag that tells of a hypervisor.
bool isGuestWithoutFlag(Os& os, const Machine& machine);
/// Whether it runs a kernel that is built for guests, and has no frequency driver.
bool seemsCloudGuest(const Machine& machine);

void readFreeBsdMachine(Os& os, Machine& machine, DetectionNotes& notes);
/// The CPU's identity and topology, where the system gives neither: on FreeBSD, and in a fragment of a capture.
void readCpuid(Os& os, Machine& machine, DetectionNotes& notes);
void readHybridClasses(Os& os, const Machine& machine, DetectionNotes& notes);
void readHybridLevels(const ModelRegisters& registers, Machine& machine, DetectionNotes& notes);
void classifyLowPowerCores(const Machine& machine, DetectionNotes& notes);
void sortIntoKinds(Machine& machine, const DetectionNotes& notes);
/// Finds the clusters, and counts like caches together.
void groupCaches(Machine& machine, const DetectionNotes& notes);
void decodeClockRegisters(const ModelRegisters& registers, Machine& machine);
/// Puts the CPU's base ratio in the place of a base clock that intel_pstate has scaled wrongly.
void correctBaseClock(const ModelRegisters& registers, Machine& machine);
void decodeThrottlePoint(const ModelRegisters& registers, Machine& machine);
void readNominalClocks(Os& os, Machine& machine);

} // namespace turboscope
