#include "samples/timeline.h"

#include "base/lists.h"
#include "machine/top_clocks.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

constexpr std::size_t mostPastSettings = 200; // Each holds every policy's and every CPU's.

template <typename Item>
void appendBounded(std::vector<Item>& items, Item item, std::size_t most) {
    if (items.size() >= most) {
        items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(most / 10));
    }
    items.push_back(std::move(item));
}

/// A clock of one instant or of a very short interval may be a glitch, so it counts only if the sample before agrees.
MachinePtr withTopsDiscredited(MachinePtr machine, const Sample& sample, const Sample* before) {
    constexpr double steadyFromS = 0.25;
    for (const CpuSample& cpu : sample.cpus) {
        const Cpu* place = cpu.busyPct >= busyFromPct ? machine->find(cpu.cpu) : nullptr;
        if (place == nullptr || !exceedsListedTop(*machine, machine->kinds[place->kind], cpu.busyMhz)) {
            continue;
        }
        const CpuSample* earlier = before != nullptr ? before->find(cpu.cpu) : nullptr;
        if ((coversInterval(cpu.source) && sample.durationS >= steadyFromS) ||
            (earlier != nullptr && exceedsListedTop(*machine, machine->kinds[place->kind], earlier->busyMhz))) {
            Machine revised = *machine;
            discreditTop(revised, place->kind);
            machine = std::make_shared<const Machine>(std::move(revised));
        }
    }
    return machine;
}

} // namespace

void History::add(SamplePtr sample) {
    constexpr std::size_t fewestKept = 128;
    if (!samples_.empty() && sample->timeS <= samples_.back()->timeS) {
        return;
    }
    constexpr std::size_t mostCpuSamples = 640000; // About 75 MB.
    constexpr std::size_t wakersWeight = 8;        // They take several times the room of a CPU's figures.
    constexpr std::size_t programWeight = 3;
    const std::size_t cpus =
        std::max<std::size_t>(sample->cpus.size() + (sample->wakers ? wakersWeight * sample->wakers->cpus.size() : 0) +
                                  (sample->programs ? programWeight * sample->programs->programs.size() : 0),
                              1);
    const std::size_t room = std::max(std::min({capacity_, capacity_ * 64 / cpus, mostCpuSamples / cpus}), fewestKept);
    samples_.push_back(std::move(sample));
    while (samples_.size() > room) {
        thin();
    }
}

void History::thin() {
    const std::size_t older = samples_.size() / 2;
    // The older half is to come out at half its count, and even in resolution.
    const double coarsestS = 2.5 * (samples_[older - 1]->timeS - extent().fromS) / static_cast<double>(older);
    std::vector<SamplePtr> kept;
    kept.reserve(samples_.size());
    for (std::size_t first = 0, end = 0; first < older; first = end) {
        const double startS = samples_[first]->timeS - samples_[first]->durationS;
        for (end = first + 1; end < older && samples_[end]->timeS - startS <= coarsestS;) {
            ++end;
        }
        kept.push_back(end == first + 1
                           ? samples_[first]
                           : std::make_shared<const Sample>(mergeSamples(all().subspan(first, end - first))));
    }
    if (kept.size() > older * 7 / 8) {
        // Samples with wide holes between them, or ones that overlap, are merged in pairs all the same.
        std::vector<SamplePtr> paired;
        for (std::size_t i = 0; i < kept.size(); i += 2) {
            paired.push_back(std::make_shared<const Sample>(
                mergeSamples(std::span(kept).subspan(i, std::min<std::size_t>(2, kept.size() - i)))));
        }
        kept = std::move(paired);
    }
    kept.insert(kept.end(), samples_.begin() + static_cast<std::ptrdiff_t>(older), samples_.end());
    samples_ = std::move(kept);
}

std::span<const SamplePtr> History::within(TimeSpan span) const {
    const auto middleOf = [](const SamplePtr& sample) { return sample->timeS - sample->durationS / 2; };
    const auto first = std::ranges::lower_bound(samples_, span.fromS, {}, middleOf);
    return {first, std::partition_point(first, samples_.end(), [&](const auto& s) { return middleOf(s) <= span.toS; })};
}

SamplePtr History::at(double timeS) const {
    const auto found = std::ranges::lower_bound(samples_, timeS, {}, &Sample::timeS);
    return found != samples_.end() && (*found)->timeS - 1.05 * (*found)->durationS <= timeS ? *found : nullptr;
}

TimeSpan History::extent() const {
    return samples_.empty() ? TimeSpan{0, 0}
                            : TimeSpan{samples_.front()->timeS - samples_.front()->durationS, samples_.back()->timeS};
}

void Timeline::apply(const Update& update) {
    if (const auto* newMachine = std::get_if<MachinePtr>(&update)) {
        machine = *newMachine;
    } else if (const auto* newSettings = std::get_if<SettingsPtr>(&update)) {
        settings = *newSettings;
        if (settings->heldThroughout) {
            pastSettings.clear();
        }
        appendBounded(pastSettings, {history.extent().toS, settings}, mostPastSettings);
    } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
        machine = withTopsDiscredited(machine, **sample, history.latest().get());
        history.add(*sample);
    } else {
        appendBounded(events, std::get<Event>(update), maxEvents);
    }
}

const Settings& Timeline::settingsAt(double timeS) const {
    const auto next = std::ranges::partition_point(pastSettings, [&](const auto& past) { return past.first < timeS; });
    return pastSettings.empty() ? *settings : *(next == pastSettings.begin() ? next : next - 1)->second;
}

std::vector<SettingsPtr> Timeline::settingsDuring(const Sample& sample) const {
    if (pastSettings.empty()) {
        return {settings};
    }
    const auto after = [&](double timeS) {
        return std::ranges::partition_point(pastSettings, [&](const auto& past) { return past.first < timeS; });
    };
    const auto end = std::max(after(sample.timeS), pastSettings.begin() + 1);
    // A little earlier than its start, since times are rounded in a recording.
    const auto first = std::min(after(sample.timeS - 1.001 * sample.durationS), end - 1);
    return valuesOf(std::span(first, end));
}

void Timeline::replay(const UpdateSink& sink) const {
    sink(machine);
    auto past = pastSettings.begin();
    auto event = events.begin();
    const auto catchUp = [&](double timeS) {
        for (; past != pastSettings.end() && past->first < timeS; ++past) {
            sink(past->second);
        }
        for (; event != events.end() && event->timeS < timeS; ++event) {
            sink(*event);
        }
    };
    for (const SamplePtr& sample : history.all()) {
        catchUp(sample->timeS);
        sink(sample);
    }
    catchUp(TimeSpan().toS);
}

} // namespace turboscope
