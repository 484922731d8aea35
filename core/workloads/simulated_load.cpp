#include "knobs/reading/settings_reader.h"
#include "machine/machine.h"
#include "workloads/loads.h"

namespace turboscope {
namespace {

/// How much of the vector units' width the load fills.
double vectorShareOf(const SimulatedModel::Vectors& vectors, int bits) {
    return bits == 0 ? 1 : std::min(1.0, static_cast<double>(bits) / vectors.unitBits);
}

class SimulatedLoad : public Load {
public:
    SimulatedLoad(Simulator& simulator, const Machine& machine, const LoadSpec& spec)
        : simulator_(simulator), workload_(findWorkload(spec.workload)), startS_(simulator.now().steadyS),
          vectorShare_(vectorShareOf(simulator.vectors(), spec.vectorBits)) {
        // As a good scheduler would: whole cores first, then their siblings.
        const CpuSet firsts = onePerCore(machine);
        cpus_.assign(spec.cpus.begin(), spec.cpus.end());
        std::ranges::stable_partition(cpus_, [&](int cpu) { return firsts.contains(cpu); });
        cpus_.resize(spec.threads > 0 ? std::min<std::size_t>(spec.threads, cpus_.size()) : cpus_.size());
        const double rateDuty = spec.workload == "bursty" ? spec.duty : 1;
        duty_ = workload_.isCost ? 0.03 : rateDuty;
        const std::map<std::string, double> powers{{"vector", std::lerp(1.0, 1.6, vectorShare_)}, {"memory", 0.7}};
        for (const int cpu : cpus_) {
            startWork_.push_back(simulator.workDone(cpu));
            simulator.setLoad(cpu, duty_, powers.contains(spec.workload) ? powers.at(spec.workload) : 1);
        }
    }
    SimulatedLoad(const SimulatedLoad&) = delete;
    SimulatedLoad& operator=(const SimulatedLoad&) = delete;
    ~SimulatedLoad() override {
        for (const int cpu : cpus_) {
            simulator_.setLoad(cpu, 0);
        }
    }

    Tally tally() override {
        const double seconds = simulator_.now().steadyS - startS_;
        Tally tally;
        for (std::size_t i = 0; i < cpus_.size(); ++i) {
            const double cycles = simulator_.workDone(cpus_[i]) - startWork_[i];
            tally.push_back(workload_.isCost ? WorkerTally{seconds, seconds * cost(cpus_[i]), duty_ * seconds}
                                             : WorkerTally{cycles * workPerCycle(), seconds, duty_ * seconds});
        }
        return tally;
    }

    bool leftItsCpus() override { return false; }

private:
    [[nodiscard]] double cost(int cpu) const {
        const double scatter = 1 + 0.02 * std::sin(1000 * startS_); // No two real runs are alike.
        const double latencyUs = scatter * simulator_.wakeLatencyUs(cpu);
        return workload_.name == "refill" ? 1 + latencyUs / 100 : 1e-6 * (2 + latencyUs);
    }

    [[nodiscard]] double workPerCycle() const {
        static const std::map<std::string_view, double> rates{{"aes", 0.22}, {"aes-soft", 0.06}, {"memory", 2}};
        if (workload_.name == "vector") {
            return 16 * vectorShare_;
        }
        if (workload_.name == "clock") {
            const std::string clock = simulator_.text("kern.timecounter.hardware") +
                                      simulator_.text(clocksourceFolder + "current_clocksource");
            const double cyclesOffChip = lowerCase(clock) == "hpet" ? 2000 : 3600;
            return 1 / (lowerCase(clock).starts_with("tsc") ? 80 : cyclesOffChip);
        }
        return rates.contains(workload_.name) ? rates.at(workload_.name) : 1.3;
    }

    Simulator& simulator_;
    const Workload& workload_;
    double startS_;
    double vectorShare_;
    double duty_;
    std::vector<int> cpus_;
    std::vector<double> startWork_;
};

} // namespace

std::unique_ptr<Load> startSimulatedLoad(Simulator& simulator, const Machine& machine, const LoadSpec& spec) {
    return std::make_unique<SimulatedLoad>(simulator, machine, spec);
}

} // namespace turboscope
