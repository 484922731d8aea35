#pragma once

#include "machine/machine.h"
#include "os/os.h"
#include "os/process/process.h"

namespace turboscope {

struct Workload {
    std::string_view name;
    std::string_view title;
    std::string_view description;
    std::string_view unit;
    /// Its figure is a cost for each event, so that less is better; otherwise it is a rate.
    bool isCost;
};

std::span<const Workload> builtInWorkloads();
/// Throws a UsageError that lists the names.
const Workload& findWorkload(std::string_view name);

struct LoadSpec {
    std::string workload; ///< Unless there is a command.
    Strings command;
    CommandOutput output = CommandOutput::Capture;
    CpuSet cpus;
    /// 0 pins a worker to each CPU. Otherwise so many workers are left to the scheduler, within the CPUs.
    int threads = 0;
    double duty = 0.5;       ///< Of `bursty`.
    int vectorBits = 0;      ///< Of `vector`: one of vectorWidths(), or 0 for the widest.
    bool probeClock = false; ///< Each worker probes its own clock 20 times a second.
};

/// What one worker has done so far.
struct WorkerTally {
    double count = 0;
    double seconds = 0; ///< That the count took.
    double cpuS = 0;
    double probes = 0;
    double probedMhzSum = 0;
};

using Tally = std::vector<WorkerTally>;

/// What was done between two tallies of one load. An empty `before` stands for its start.
Tally operator-(const Tally& after, const Tally& before);
WorkerTally total(const Tally& tally);
/// In the workload's unit: the sum of the workers' rates, or their mean cost.
double figureOf(const Workload& workload, const Tally& tally);

/// A running load. It stops when this goes.
class Load {
public:
    virtual ~Load() = default;
    /// Empty for a command.
    virtual Tally tally() { return {}; }
    /// Whether it has been moved, or has moved itself, off its CPUs.
    virtual bool leftItsCpus() = 0;
    /// Null for a built-in workload.
    virtual GuardedCommand* command() { return nullptr; }
};

/// Returns once every worker is pinned and its mask has been read back. On a simulated machine the load is simulated.
std::unique_ptr<Load> startLoad(Os& os, const Machine& machine, const LoadSpec& spec);

/// The instructions that `vector` uses on this CPU, such as "AVX2".
std::string_view vectorInstructions();
/// The widths in bits that `vector` can run in on this machine, real or simulated, rising from 128.
std::vector<int> vectorWidths(Os& os);

} // namespace turboscope
