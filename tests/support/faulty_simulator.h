#pragma once

#include "simulator/simulator.h"

namespace turboscope {

/// A simulator that a test can overheat, clamp, suspend or give processes.
class FaultySimulator : public Simulator {
public:
    using Simulator::Simulator;

    void setFaults(const SimulatedFaults& faults) {
        const auto guard = catchUp();
        chip_.faults = faults;
    }

    void defineProcess(std::string name, std::string openPath = {}) {
        const auto guard = lock();
        processes_.emplace_back(std::move(name), std::move(openPath));
    }

    Strings processNames(const std::string& path) override {
        const auto guard = lock();
        auto holders = processes_;
        std::erase_if(holders, [&](const auto& process) { return !path.empty() && path != process.second; });
        return keysOf(holders);
    }

    /// Counters restart, as they may across a suspend or when another tool zeroes them.
    void resetCounters(double suspendedS = 0) {
        const auto guard = catchUp();
        for (Silicon::Thread& thread : chip_.threads) {
            thread.aperf = thread.mperf = 0;
        }
        suspendedS_ += suspendedS;
    }

    Instant now() override {
        const auto guard = lock();
        const Instant awake = Simulator::now();
        return {awake.steadyS, suspendedS_, awake.unixS + suspendedS_};
    }

    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override {
        const auto guard = lock();
        auto group = Simulator::openPerf(cpu, events);
        return group ? std::make_unique<GroupUntilSuspend>(*this, std::move(group)) : nullptr;
    }

private:
    class GroupUntilSuspend : public PerfGroup {
    public:
        GroupUntilSuspend(FaultySimulator& os, std::unique_ptr<PerfGroup> group)
            : os_(os), group_(std::move(group)), suspendedS_(os.suspendedS_) {}

        bool read(std::span<std::uint64_t> values) override {
            const auto guard = os_.lock();
            return group_->read(values) && suspendedS_ == os_.suspendedS_;
        }

    private:
        FaultySimulator& os_;
        std::unique_ptr<PerfGroup> group_;
        double suspendedS_;
    };

    double suspendedS_ = 0;
    std::vector<std::pair<std::string, std::string>> processes_; ///< Each with the file that it holds open.
};

} // namespace turboscope
