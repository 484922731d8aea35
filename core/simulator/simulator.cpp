#include "simulator/simulator.h"

#include "machine/registers.h"
#include "os/native.h"

namespace turboscope {
namespace {

/// The kind's ratios, or the core counts that they hold for, a byte each.
std::uint64_t packLadder(const SimulatedModel& model, std::size_t kind, bool counts) {
    std::uint64_t packed = 0;
    for (std::size_t i = 0; kind < model.kinds.size() && i < model.kinds[kind].ladder.size(); ++i) {
        const auto [cores, ratio] = model.kinds[kind].ladder[i];
        packed |= static_cast<std::uint64_t>(counts ? cores : ratio) << (8 * i);
    }
    return packed;
}

} // namespace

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

Simulator::Simulator(const std::string& model, Clock clock)
    : chip_(findSimulatedModel(model)), clock_(clock), start_(nativeOs()->now()) {
    setPlatform(chip_.model.platform);
    if (platform() == Platform::Linux) {
        defineLinuxNodes();
    } else {
        defineFreeBsdNodes();
    }
    defineThreadNodes();
    chip_.advanceTo(1);
}

Instant Simulator::now() {
    const auto guard = lock();
    const double elapsedS =
        1 + (clock_ == Clock::Fake ? TableOs::now().steadyS : nativeOs()->now().steadyS - start_.steadyS);
    // In steps, or a sample of many CPUs would run the whole chip once for each of them.
    if (clock_ == Clock::Fake || elapsedS - chip_.timeS > 0.001 + 5e-6 * static_cast<double>(chip_.threads.size())) {
        chip_.advanceTo(elapsedS);
    }
    return {chip_.timeS, 0, start_.unixS + chip_.timeS - 1};
}

void Simulator::sleep(double seconds) {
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

int Simulator::write(const std::string& name, const std::string& value) {
    const auto guard = catchUp();
    return TableOs::write(name, value);
}

std::optional<std::uint64_t> Simulator::readMsr(int cpu, std::uint32_t address) {
    const auto guard = lock();
    const Silicon::Thread& thread = chip_.threads.at(cpu);
    const Silicon::Package& package = chip_.packages[thread.package];
    const auto whole = [](double value) { return static_cast<std::uint64_t>(value); };
    const std::uint64_t baseRatio = chip_.model.kinds.front().baseRatio;
    const bool metered = known(chip_.model.powerLimitW);
    switch (thread.online ? address : 0) {
    case msr::tsc: return whole(chip_.tsc);
    case msr::aperf: return whole(thread.aperf);
    case msr::mperf: return whole(thread.mperf);
    case msr::smiCount: return 0;
    case 0x3FD: return whole(thread.deepTicks); // Core C6.
    case msr::platformInfo: return baseRatio << 8U;
    case msr::nominalTdpRatio: return baseRatio;
    case msr::turboRatios: return packLadder(chip_.model, 0, false);
    case msr::turboRatios1: return packLadder(chip_.model, 0, true);
    case msr::efficientTurboRatios: return packLadder(chip_.model, 1, false);
    case msr::efficientTurboCounts: return packLadder(chip_.model, 1, true);
    case msr::temperatureTarget: return 100U << 16U;
    case msr::packageThermStatus:
        return whole(100.5 - std::min(package.temperatureC, 100.0)) << 16U | (chip_.faults.overheated ? 1U : 0U);
    case msr::limitReasons: return package.powerLimited ? 0x400 : 0;
    case msr::raplUnits: return metered ? std::optional(0xA0E03) : std::nullopt;
    case msr::packageEnergy: return metered ? std::optional(bits(whole(package.joules * 16384), 31, 0)) : std::nullopt;
    case msr::packageThrottledTime:
        return metered ? std::optional(bits(whole(package.powerLimitedS * 1024), 31, 0)) : std::nullopt;
    case msr::uncoreRatio: return metered ? std::optional(baseRatio) : std::nullopt;
    default: return std::nullopt;
    }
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
