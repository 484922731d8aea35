#include "simulator/simulator.h"

#include "os/native.h"
#include "simulator/silicon_registers.h"

namespace turboscope {

class Simulator::SimulatedGroup : public PerfGroup {
public:
    SimulatedGroup(Simulator& simulator, int cpu, std::span<const PerfEvent> events)
        : simulator_(simulator), cpu_(cpu), events_(events.begin(), events.end()) {}

    bool read(std::span<std::uint64_t> values) override {
        const auto guard = simulator_.lock();
        for (std::size_t i = 0; i < events_.size(); ++i) {
            values[i] = simulator_.readMsr(cpu_, static_cast<std::uint32_t>(events_[i].config)).value_or(0);
        }
        return true;
    }

private:
    Simulator& simulator_;
    int cpu_;
    std::vector<PerfEvent> events_; ///< The simulated PMU numbers its events by their registers.
};

Simulator::Simulator(const std::string& model, Clock clock, DemoDay day)
    : chip_(findSimulatedModel(model, day)), clock_(clock), start_(nativeOs()->now()),
      pastS_(chip_.model.life ? demoPastS : 0), chipAtStartS_(Silicon::bootS + pastS_),
      unixAtZeroS_(start_.unixS - chipAtStartS_) {
    setPlatform(chip_.model.platform);
    if (platform() == Platform::Linux) {
        defineLinuxNodes();
    } else {
        defineFreeBsdNodes();
    }
    chip_.advanceTo(chipAtStartS_);
}

double Simulator::presentS() {
    return chipAtStartS_ +
           (clock_ == Clock::Fake ? TableOs::now().steadyS : nativeOs()->now().steadyS - start_.steadyS);
}

void Simulator::setTimeOfDay(double unixS) {
    const auto guard = lock();
    unixAtZeroS_ = unixS - presentS();
}

double Simulator::rewind() {
    const auto guard = lock();
    const double pastS = std::exchange(pastS_, 0);
    if (pastS > 0) {
        const double livedS = presentS() - (Silicon::bootS + pastS);
        chipAtStartS_ -= livedS;
        unixAtZeroS_ += livedS;
        chip_.restart();
        chip_.advanceTo(Silicon::bootS);
        replaying_ = true;
    }
    return pastS;
}

Instant Simulator::now() {
    const auto guard = lock();
    const double elapsedS = replaying_ ? chip_.timeS : presentS();
    // In steps, or a sample of many CPUs would run the whole chip once for each of them.
    if (clock_ == Clock::Fake || elapsedS - chip_.timeS > 0.001 + 5e-6 * static_cast<double>(chip_.threads.size())) {
        chip_.advanceTo(elapsedS);
    }
    return {chip_.timeS, 0, unixAtZeroS_ + chip_.timeS};
}

void Simulator::sleep(double seconds) {
    if (const auto guard = lock(); replaying_) {
        constexpr double endS = Silicon::bootS + demoPastS;
        constexpr double roundingS = 1e-6;
        replaying_ = chip_.timeS + seconds < endS - roundingS;
        chip_.advanceTo(replaying_ ? chip_.timeS + seconds : endS);
        return;
    }
    if (clock_ == Clock::Fake) {
        TableOs::sleep(seconds);
    } else {
        nativeOs()->sleep(seconds + 5e-6 * static_cast<double>(chip_.threads.size()));
    }
}

std::unique_lock<std::recursive_mutex> Simulator::catchUp() {
    auto guard = lock();
    now();
    return guard;
}

void Simulator::setLoad(int cpu, double duty, double power) {
    const auto guard = catchUp();
    chip_.threads.at(cpu).load = duty;
    chip_.threads.at(cpu).loadPower = power;
}

double Simulator::workDone(int cpu) {
    const auto guard = catchUp();
    return chip_.threads.at(cpu).work;
}

double Simulator::wakeLatencyUs(int cpu) {
    const auto guard = catchUp();
    return chip_.model.idleStates[chip_.threads.at(cpu).state].latencyUs;
}

std::optional<std::uint64_t> Simulator::readMsr(int cpu, std::uint32_t address) {
    const auto guard = lock();
    return readRegister(chip_, cpu, address);
}

std::unique_ptr<PerfGroup> Simulator::openPerf(int cpu, std::span<const PerfEvent> events) {
    const auto guard = lock();
    return chip_.threads.at(cpu).online ? std::make_unique<SimulatedGroup>(*this, cpu, events) : nullptr;
}

void Simulator::probe(std::span<const int> cpus, std::span<double> mhz, double (& /*measure*/)()) {
    const auto guard = lock();
    std::transform(cpus.begin(), cpus.end(), mhz.begin(), [&](int cpu) { return chip_.threads.at(cpu).mhz; });
}

} // namespace turboscope
