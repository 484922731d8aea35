#include "samples/wakers.h"

#include "base/lists.h"

#include <algorithm>
#include <map>

namespace turboscope {
namespace {

/// Adds up the rates of CPUs or of intervals, each with a weight.
class WakerSum {
public:
    void add(const CpuWakers& cpu, double weight) {
        weight_ += weight;
        wakeUps_.add(cpu.wakeUpsPerS, weight);
        lostEvents_ += cpu.lostEvents;
        for (const Waker& waker : cpu.causes) {
            causes_[waker.cause] += waker.perS * weight;
        }
        for (const StateSleeps& sleeps : cpu.sleeps) {
            // Kinds of core may give one state different targets.
            const auto found = std::ranges::find_if(states_, [&](const State& each) {
                return each.name == sleeps.state && knownOr(each.targetUs, -1) == knownOr(sleeps.targetUs, -1);
            });
            State& state = found != states_.end() ? *found : states_.emplace_back(State{sleeps.state, sleeps.targetUs});
            state.sleeps += sleeps.perS * weight;
            state.lengthUs.add(sleeps.meanUs, sleeps.perS * weight);
            state.longEnoughPct.add(sleeps.longEnoughPct, cpu.wakeUpsPerS * weight);
        }
    }

    [[nodiscard]] double weight() const { return weight_; }

    [[nodiscard]] CpuWakers result(int id, double divisor, std::size_t mostCauses) const {
        CpuWakers cpu{.cpu = id, .wakeUpsPerS = wakeUps_.sum() / divisor, .lostEvents = lostEvents_};
        for (const auto& [cause, sum] : causes_) {
            cpu.causes.push_back({cause, sum / divisor});
        }
        rankCauses(cpu.causes, mostCauses);
        for (const State& state : states_) {
            cpu.sleeps.push_back({state.name, state.targetUs, state.sleeps / divisor, state.lengthUs.value(),
                                  state.longEnoughPct.value()});
        }
        return cpu;
    }

private:
    struct State {
        std::string name;
        double targetUs = missing;
        double sleeps = 0;
        Mean lengthUs;
        Mean longEnoughPct;
    };

    double weight_ = 0;
    Mean wakeUps_;
    double lostEvents_ = 0;
    std::map<WakeCause, double> causes_;
    std::vector<State> states_;
};

} // namespace

Program Wakers::programOf(const WakeCause& cause) const {
    const auto found = programs.find(cause.pid);
    return found != programs.end() ? found->second : Program{cause.name, cause.pid};
}

std::set<int> listedTasks(const Wakers& wakers) {
    std::set<int> tasks;
    for (const CpuWakers& cpu : wakers.cpus) {
        for (const Waker& waker : cpu.causes) {
            tasks.insert(waker.cause.pid);
        }
    }
    tasks.erase(0);
    return tasks;
}

void rankCauses(std::vector<Waker>& causes, std::size_t most) {
    std::map<WakeCause, double> joined;
    for (const Waker& waker : causes) {
        joined[waker.cause] += waker.perS;
    }
    auto ranked = mapped(joined, [](const auto& each) { return Waker{each.first, each.second}; });
    const auto busier = [](const Waker& a, const Waker& b) { return a.perS > b.perS; };
    std::ranges::stable_sort(ranked, busier);
    causes = std::vector<Waker>(); // History keeps it, so the long list's room is given back.
    Waker rest{{WakeKind::Other}};
    std::size_t named = 0;
    for (Waker& waker : ranked) {
        const WakeKind kind = waker.cause.kind;
        if (waker.perS > 0 && kind != WakeKind::Other && (kind == WakeKind::Unknown || named++ < most)) {
            causes.push_back(std::move(waker));
        } else {
            rest.perS += waker.perS;
        }
    }
    if (rest.perS > 0) {
        causes.insert(std::upper_bound(causes.begin(), causes.end(), rest, busier), rest);
    }
}

std::size_t causesKeptInSamples(std::size_t cpuCount) {
    return std::clamp<std::size_t>(256 / std::max<std::size_t>(cpuCount, 1), 4, 12);
}

WakersPtr mergeWakers(std::span<const WakersPtr> parts, std::size_t mostCauses) {
    if (parts.empty()) {
        return nullptr;
    }
    Wakers merged{.method = parts.back()->method};
    std::map<int, WakerSum> sums;
    for (const WakersPtr& part : parts) {
        if (part->method == merged.method) {
            merged.durationS += part->durationS;
            merged.programs.insert(part->programs.begin(), part->programs.end());
            for (const CpuWakers& cpu : part->cpus) {
                sums[cpu.cpu].add(cpu, part->durationS);
            }
        }
    }
    for (const auto& [id, sum] : sums) {
        merged.cpus.push_back(sum.result(id, sum.weight(), mostCauses));
    }
    const std::set<int> tasks = listedTasks(merged);
    std::erase_if(merged.programs, [&](const auto& entry) { return !tasks.contains(entry.first); });
    return std::make_shared<const Wakers>(std::move(merged));
}

CpuWakers sumOfWakers(const Wakers& wakers, const CpuScope& cpus, std::size_t mostCauses) {
    WakerSum sum;
    for (const CpuWakers& cpu : wakers.cpus) {
        if (cpus.contains(cpu.cpu)) {
            sum.add(cpu, 1);
        }
    }
    return sum.result(-1, 1, mostCauses);
}

} // namespace turboscope
