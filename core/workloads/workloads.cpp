#include "workloads/workloads.h"

#include "base/error.h"
#include "workloads/loads.h"

namespace turboscope {
namespace {

class CommandLoad : public Load {
public:
    explicit CommandLoad(const LoadSpec& spec) : command_(spec.command, spec.cpus, spec.output) {}
    bool leftItsCpus() override { return command_.leftItsCpus(); }
    GuardedCommand* command() override { return &command_; }

private:
    GuardedCommand command_;
};

} // namespace

std::span<const Workload> builtInWorkloads() {
    static constexpr std::array<Workload, 10> workloads{{
        {"integer", "Integer", "Multiplies, shifts and adds in registers", "ops/s", false},
        {"vector", "Vector", "Multiplies and adds in the widest vector registers", "flop/s", false},
        {"aes", "AES", "AES-128-CBC in libcrypto, with the AES instructions", "B/s", false},
        {"aes-soft", "Software AES", "AES-128-CBC in libcrypto, without the AES instructions", "B/s", false},
        {"memory", "Memory", "Copies a buffer that is larger than the caches", "B/s", false},
        {"bursty", "On and off", "Integer work for a part of every 20 ms, then sleep", "ops/s", false},
        {"clock", "Clock", "Calls clock_gettime(CLOCK_MONOTONIC)", "calls/s", false},
        {"wake", "Wake", "The time for the first CPU to wake a thread on the others, or to wake from a timer", "s",
         true},
        {"shootdown", "Shootdown", "The time for the first CPU to unmap memory that sleeping CPUs have used", "s",
         true},
        {"refill", "Refill", "The first pass over 256 KiB after a sleep, against a warm pass", "x", true},
    }};
    return workloads;
}

const Workload& findWorkload(std::string_view name) {
    Strings names;
    for (const Workload& workload : builtInWorkloads()) {
        if (workload.name == name) {
            return workload;
        }
        names.emplace_back(workload.name);
    }
    throw UsageError("{} is not a workload: choose {}", quote(name), join(names, ", "));
}

Tally operator-(const Tally& after, const Tally& before) {
    Tally done = after;
    for (std::size_t i = 0; i < std::min(after.size(), before.size()); ++i) {
        done[i] = {after[i].count - before[i].count, after[i].seconds - before[i].seconds,
                   after[i].cpuS - before[i].cpuS, after[i].probes - before[i].probes,
                   after[i].probedMhzSum - before[i].probedMhzSum};
    }
    return done;
}

WorkerTally total(const Tally& tally) {
    WorkerTally sum;
    for (const WorkerTally& worker : tally) {
        sum = {sum.count + worker.count, sum.seconds + worker.seconds, sum.cpuS + worker.cpuS,
               sum.probes + worker.probes, sum.probedMhzSum + worker.probedMhzSum};
    }
    return sum;
}

double figureOf(const Workload& workload, const Tally& tally) {
    if (workload.isCost) {
        return knownOr(total(tally).seconds / total(tally).count, missing);
    }
    Mean rates;
    for (const WorkerTally& worker : tally) {
        rates.add(worker.count / worker.seconds);
    }
    return rates.sum();
}

std::vector<int> vectorWidths(Os& os) {
    const auto* simulator = dynamic_cast<Simulator*>(&os);
    const int widestBits = simulator != nullptr ? simulator->vectors().widestBits : nativeVectorBits();
    std::vector<int> widths;
    for (int bits = 128; bits <= widestBits; bits *= 2) {
        widths.push_back(bits);
    }
    return widths;
}

std::unique_ptr<Load> startLoad(Os& os, const Machine& machine, const LoadSpec& spec) {
    constexpr int mostThreads = 2 * maxCpus;
    if (os.origin() == Origin::Capture) {
        throw UsageError("a capture cannot be loaded");
    }
    if (spec.command.empty()) {
        findWorkload(spec.workload);
    }
    if (spec.cpus.empty()) {
        throw UsageError("a load needs at least one CPU");
    }
    if (!(spec.duty > 0 && spec.duty <= 1)) {
        throw UsageError("the duty must be above 0 and at most 100%, not {:g}", 100 * spec.duty);
    }
    if (spec.threads < 0 || spec.threads > mostThreads) {
        throw UsageError("a load can have at most {} threads", mostThreads);
    }
    if (spec.vectorBits != 0 && !contains(vectorWidths(os), spec.vectorBits)) {
        throw UsageError("this CPU has no vectors of {} bits", spec.vectorBits);
    }
    requireUsable(machine, spec.cpus);
    auto* simulator = dynamic_cast<Simulator*>(&os);
    if (simulator != nullptr && !spec.command.empty()) {
        throw UsageError("a command cannot run on a simulated machine: use a built-in workload");
    }
    if (simulator != nullptr) {
        return startSimulatedLoad(*simulator, machine, spec);
    }
    return spec.command.empty() ? startWorkers(spec) : std::make_unique<CommandLoad>(spec);
}

} // namespace turboscope
