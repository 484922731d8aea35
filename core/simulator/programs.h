#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace turboscope {

/// Where a simulated scheduler puts a thread. All but the last hold one CPU of each core.
enum class CpuPool {
    FastCores, ///< The kind or the die with the highest top, its favoured cores first.
    SlowCores, ///< The others; where all are alike, the later half.
    AllCores,
    AllCpus,
};

/// Threads of a program that behave alike. Their number follows the size of the machine.
struct SimulatedThreads {
    CpuPool pool;
    double share; ///< There is a thread for this share of the pool, and at least one.
    double reach; ///< They move about on this share of the pool, from its start.
    int stayS;    ///< How long each stays on a CPU.
    double leastDuty;
    double mostDuty;
    double chance = 1; ///< That a thread runs at all in a given second. Those that rarely do, mostly run briefly.
};

struct SimulatedProgram {
    std::string_view name;
    std::vector<SimulatedThreads> threads;
    double power = 1; ///< Its draw against that of integer work.
    bool threadsAreProcesses = false;
};

/// One run of a program, in seconds of the day.
struct ProgramRun {
    const SimulatedProgram* program;
    std::int64_t fromS;
    std::int64_t toS;
    std::uint64_t id = 0; ///< No other run of the day has it.
};

/// How a day begins. Except on a quiet one, programs then come and go at random for ever.
enum class Story {
    Quiet,
    Render,    ///< A game, a build, and a render mostly on the slow cores.
    Game,      ///< A render, a build, and a game on the fast cores.
    LongBuild, ///< Browsing, and a build that goes on and on.
};

/// What runs in this second of the day.
std::vector<ProgramRun> programsAt(Story story, std::int64_t second);

} // namespace turboscope
