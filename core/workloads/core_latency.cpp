#include "workloads/core_latency.h"

#include "base/error.h"
#include "os/native.h"
#include "sampling/probe.h"
#include "workloads/loads.h"

#include <atomic>
#include <future>

namespace turboscope {
namespace {

constexpr std::size_t rallyLines = 16; ///< The address decides which slice of the cache a line goes through.
constexpr int tripsPerSample = 200;
constexpr std::size_t mostMeasuredCores = 32;

/// The more pairs there are, the less time each gets.
struct RallyPlan {
    explicit RallyPlan(std::size_t pairs)
        : warmUpS(std::clamp(1.5 / static_cast<double>(pairs), 0.003, 0.03)), samplesPerLine(pairs > 200 ? 5 : 10),
          patienceS(std::clamp(10 / static_cast<double>(pairs), 0.05, 3.0)) {}

    static constexpr double wholeLimitS = 10;
    double warmUpS; ///< For the clocks to rise.
    int samplesPerLine;
    double patienceS; ///< Then a pair is given up, as when its threads never run at the same time.
};

/// Two pinned threads pass cache lines back and forth by compare-and-swap.
class Rally {
public:
    explicit Rally(const RallyPlan& plan) : plan_(plan) {}

    /// `missing` if the pair could not be measured in time, or if it is cancelled.
    double measureNs(int first, int second, const std::function<bool()>& cancelled) {
        for (Line& line : lines_) {
            line.served = false;
        }
        deadlineS_ = steadySeconds() + plan_.patienceS;
        auto server = std::async(std::launch::async, [&] { return play(first, true); });
        auto returner = std::async(std::launch::async, [&] { return play(second, false); });
        while (server.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
            if (cancelled()) {
                deadlineS_ = 0;
            }
        }
        const double ns = server.get();
        return known(returner.get()) ? ns : missing;
    }

private:
    /// Far enough apart that a prefetcher fetches no line along with another.
    struct alignas(256) Line {
        std::atomic<bool> served;
    };

    /// Has no `pause`, which would add its own time. It looks at the deadline only once it has waited for long.
    bool pass(Line& line, bool serving, int times) const {
        constexpr unsigned spinsPerLook = 4096;
        for (int i = 0; i < times; ++i) {
            bool expected = !serving;
            for (unsigned spins = 1; !line.served.compare_exchange_strong(expected, serving, std::memory_order_relaxed);
                 ++spins) {
                expected = !serving;
                if (spins % spinsPerLook == 0 && steadySeconds() > deadlineS_) {
                    return false;
                }
            }
        }
        return true;
    }

    /// The mean of the lines' medians, which an interruption does not move.
    double timeLinesNs(bool serving) {
        std::vector<std::vector<double>> samplesNs(rallyLines, std::vector<double>(plan_.samplesPerLine));
        for (int sample = 0; sample < plan_.samplesPerLine; ++sample) {
            for (std::size_t line = 0; line < rallyLines; ++line) {
                const bool met = pass(lines_.at(line), serving, 2); // Both have then come to this line.
                const double startNs = counterNs();
                if (!met || !pass(lines_.at(line), serving, tripsPerSample)) {
                    return missing;
                }
                samplesNs[line][sample] = (counterNs() - startNs) / tripsPerSample / 2;
            }
        }
        return averageOf(samplesNs, [](std::vector<double> ofLine) { return medianByReordering(ofLine); });
    }

    double play(int cpu, bool serving) {
        try {
            becomeWorkerOn({cpu});
        } catch (const Error&) { // The CPU has been taken away, which need not end the other pairs.
            deadlineS_ = 0;
            return missing;
        }
        const double warmS = steadySeconds() + plan_.warmUpS;
        while (steadySeconds() < warmS) {
        }
        const double ns = timeLinesNs(serving);
        return mayRunOutside(0, {cpu}) ? missing : ns;
    }

    std::array<Line, rallyLines> lines_{};
    RallyPlan plan_;
    std::atomic<double> deadlineS_ = 0;
};

template <typename Item>
std::vector<Item> evenlySpread(const std::vector<Item>& items, std::size_t most) {
    const std::size_t count = std::min(items.size(), most);
    std::vector<Item> chosen;
    chosen.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        chosen.push_back(items[i * items.size() / count]);
    }
    return chosen;
}

/// An equal share from each L3 domain and kind of core. The first gives at least two, for a pair within a domain.
CpuSet sampleOfCores(const Machine& machine, const CpuSet& cores) {
    std::map<std::tuple<int, std::ptrdiff_t, std::size_t>, std::vector<int>> alike;
    for (const int id : cores) {
        const auto domain = std::ranges::find_if(machine.l3Domains, [&](auto& each) { return each.cpus.contains(id); });
        alike[{machine.find(id)->package, domain - machine.l3Domains.begin(), machine.find(id)->kind}].push_back(id);
    }
    const auto groups = evenlySpread(valuesOf(alike), mostMeasuredCores);
    CpuSet chosen;
    for (const std::vector<int>& group : groups) {
        const std::size_t share = std::max<std::size_t>(mostMeasuredCores / groups.size(), chosen.empty() ? 2 : 1);
        std::ranges::copy(evenlySpread(group, share), std::inserter(chosen, chosen.end()));
    }
    return chosen;
}

std::vector<CorePair> pairsToMeasure(const Machine& machine) {
    CpuSet cpus = onePerCore(machine);
    if (cpus.size() < 2) {
        cpus = machine.usable();
    } else if (cpus.size() > mostMeasuredCores) {
        cpus = sampleOfCores(machine, cpus);
    }
    std::vector<CorePair> pairs;
    for (const int first : cpus) {
        for (auto second = cpus.upper_bound(first); second != cpus.end(); ++second) {
            pairs.push_back({first, *second});
        }
    }
    return pairs;
}

double simulateRallyNs(Simulator& simulator, const CorePair& pair, const RallyPlan& plan) {
    const double ns = simulator.handOverNs(pair.first, pair.second);
    simulator.sleep(plan.warmUpS + 2e-9 * ns * tripsPerSample * plan.samplesPerLine * rallyLines);
    return ns;
}

} // namespace

std::optional<std::vector<CorePair>> measureCoreLatency(Os& os, const Machine& machine,
                                                        const std::function<bool()>& cancelled) {
    if (os.origin() == Origin::Capture) {
        throw Error("a capture cannot be measured");
    }
    std::vector<CorePair> pairs = pairsToMeasure(machine);
    if (pairs.empty()) {
        throw Error("it takes two CPUs, and only one may be used");
    }
    auto* simulator = dynamic_cast<Simulator*>(&os);
    if (simulator == nullptr) {
        counterNs(); // Or its calibration would fall within the first pair.
    }
    const RallyPlan plan(pairs.size());
    const auto rally = std::make_unique<Rally>(plan);
    const double endS = steadySeconds() + RallyPlan::wholeLimitS;
    for (CorePair& pair : pairs) {
        if (simulator != nullptr) {
            pair.ns = simulateRallyNs(*simulator, pair, plan);
        } else if (steadySeconds() < endS) {
            pair.ns = rally->measureNs(pair.first, pair.second, cancelled);
        }
        if (cancelled()) {
            return std::nullopt;
        }
    }
    std::erase_if(pairs, [](const CorePair& pair) { return !known(pair.ns); });
    if (pairs.empty()) {
        throw Error("no two threads could be kept running on their CPUs at the same time");
    }
    return pairs;
}

} // namespace turboscope
