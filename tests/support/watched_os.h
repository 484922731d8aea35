#pragma once

#include "sampling/sampler.h"
#include "support/allocations.h"
#include "support/faulty_simulator.h"

namespace turboscope {

/// What has been asked of an OS.
struct OsLog {
    int opens = 0;
    int writes = 0;
    std::set<std::string> nodesRead;
    CpuSet wokenCpus;
};

/// A TableOs or a Simulator that passes for a live machine, notes what is asked of it, and can be made to misbehave.
template <typename Base>
class Watched : public Base {
public:
    using Base::Base;

    OsLog log;
    double secondsPerRead = 0;
    double probeMhz = missing; ///< Replaces the base's, where known.
    bool hasRegisters = true;
    bool registersReadZero = false;
    int nodeGeneration = 0; ///< Nodes that were opened in an earlier one are dead.

    [[nodiscard]] Origin origin() const override { return Origin::Simulator; }

    std::unique_ptr<Node> open(const std::string& name) override {
        ++log.opens;
        auto node = Base::open(name);
        return node ? std::make_unique<WatchedNode>(*this, name, std::move(node)) : nullptr;
    }

    int write(const std::string& name, const std::string& value) override {
        ++log.writes;
        return Base::write(name, value);
    }

    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override {
        if (!hasRegisters) {
            return std::nullopt;
        }
        log.wokenCpus.insert(cpu);
        return registersReadZero ? 0 : Base::readMsr(cpu, address);
    }

    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override {
        ++log.opens;
        return hasRegisters ? Base::openPerf(cpu, events) : nullptr;
    }

    void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) override {
        log.wokenCpus.insert(cpus.begin(), cpus.end());
        Base::probe(cpus, mhz, measure);
        std::transform(mhz.begin(), mhz.end(), mhz.begin(), [&](double read) { return knownOr(probeMhz, read); });
    }

private:
    class WatchedNode : public Node {
    public:
        WatchedNode(Watched& os, std::string name, std::unique_ptr<Node> node)
            : os_(os), name_(std::move(name)), node_(std::move(node)), generation_(os.nodeGeneration) {}

        std::optional<std::string_view> read() override {
            // A made-up node builds its text, which the kernel's would not.
            const std::size_t counted = threadAllocations();
            os_.log.nodesRead.insert(name_);
            os_.sleep(os_.secondsPerRead);
            const bool dead = generation_ != os_.nodeGeneration && contains(name_, "/cpuidle/state");
            const auto text = dead ? std::nullopt : node_->read();
            threadAllocations() = counted;
            return text;
        }

    private:
        Watched& os_;
        std::string name_;
        std::unique_ptr<Node> node_;
        int generation_;
    };
};

class WatchedSimulator : public Watched<FaultySimulator> {
public:
    explicit WatchedSimulator(const std::string& model) : Watched(model, Clock::Fake) {}
};

inline Sample sampleAfter(double seconds, Os& os, Sampler& sampler) {
    os.sleep(seconds);
    return sampler.take();
}

inline double totalStatePct(const CpuSample& cpu) {
    double total = 0;
    for (const float pct : cpu.statePct) {
        total += knownOr(pct, 0);
    }
    return total;
}

inline SourceStatus sourceNamed(const Machine& machine, std::string_view name) {
    const auto found = std::find_if(machine.sources.begin(), machine.sources.end(),
                                    [&](const SourceStatus& source) { return source.name == name; });
    return found == machine.sources.end() ? SourceStatus() : *found;
}

} // namespace turboscope
