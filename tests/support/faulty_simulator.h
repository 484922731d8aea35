#pragma once

#include "simulator/simulator.h"

namespace turboscope {

/// A simulator that a test can overheat, clamp or suspend.
class FaultySimulator : public Simulator {
public:
    using Simulator::Simulator;

    void setFaults(const SimulatedFaults& faults) {
        const auto guard = catchUp();
        chip_.faults = faults;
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
};

} // namespace turboscope
