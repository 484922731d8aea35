#include "sampling/firmware_reader.h"

#include "base/lists.h"
#include "samples/firmware_limits.h"
#include "sampling/arithmetic.h"

namespace turboscope {
namespace {

constexpr double firmwareSpacingS = 1;
/// Without it, sampling once a second would miss every reading that falls due a moment later.
constexpr double firmwareSlackS = 0.05;

/// The busy CPUs of the fastest kind that has any.
struct BusyCores {
    const Cpu* first = nullptr;
    Mean mhz;
    bool few = false;
};

BusyCores busyCoresOf(const Machine& machine, const Sample& sample) {
    BusyCores busy;
    std::size_t count = 0;
    for (const CpuSample& cpu : sample.cpus) {
        const Cpu* place = cpu.busyPct >= busyFromPct ? machine.find(cpu.cpu) : nullptr;
        if (place == nullptr) {
            continue;
        }
        ++count;
        if (busy.first == nullptr || place->kind < busy.first->kind) {
            busy = {.first = place};
        }
        busy.mhz.add(place->kind == busy.first->kind ? cpu.busyMhz : missing);
    }
    busy.few = count <= 2 && count < sample.cpus.size();
    return busy;
}

/// `recent` says that `before` was read about when the interval began. Else growth may be of an earlier time, while a
/// counter that stood still stood for this one too.
LimitWeights growthOfCounts(const GpuMetrics& before, const GpuMetrics& after, double seconds, bool recent) {
    LimitWeights weights = noLimitWeights;
    for (const FirmwareLimit limit : countedLimits) {
        weights.at(static_cast<std::size_t>(limit)) = 0;
    }
    for (std::size_t i = 0; i < countedLimits.size(); ++i) {
        const double steps = wrappedGrowth(before.counts[i], after.counts[i], range32);
        float& weight = weights.at(static_cast<std::size_t>(countedLimits[i]));
        if (!known(steps) || (steps > 0 && !recent)) {
            weight = weight > 0 ? weight : missing;
        } else if (steps > 0) {
            weight = std::fmax(weight, std::max(static_cast<float>(steps / seconds), leastLimitWeight));
        }
    }
    return weights;
}

/// Alerts and experiments take these for throttling, so they are only those that the clock bears out. The peak current
/// limit is left out, since some chips always flag it.
unsigned believedLimits(const Machine& machine, const BusyCores& busy, const LimitWeights& weights) {
    const CoreKind& kind = machine.kinds[busy.first->kind];
    const double mhz = busy.mhz.value();
    const bool slow = mhz < lowestUsualMhz(kind, kind.turboMhz, busy.few);
    const auto when = [&](FirmwareLimit limit, bool borneOut) {
        return borneOut && weightOf(weights, limit) > 0 ? limitBit(kindOfLimit(limit)) : 0U;
    };
    using enum FirmwareLimit;
    return when(Prochot, isNearMinimumClock(*busy.first, mhz)) | when(Thermal, slow || mhz < 0.95 * kind.turboMhz) |
           when(SustainedPower, slow) | when(FastPower, slow) | when(SlowPower, slow) | when(SustainedCurrent, slow);
}

} // namespace

FirmwareReader::FirmwareReader(GpuMetricsFile file, double nowS)
    : file_(std::move(file)), last_(decodeGpuMetrics(file_.firstTable())), readAtS_(nowS),
      dueS_(nowS + firmwareSpacingS) {}

void FirmwareReader::read(double nowS, double intervalS) {
    const GpuMetrics before = std::exchange(last_, file_.read());
    const double seconds = nowS - std::exchange(readAtS_, nowS);
    dueS_ = std::max(dueS_, nowS) + firmwareSpacingS;
    const bool recent = seconds < intervalS + firmwareSpacingS + firmwareSlackS;
    weights_ = last_.hasCounters() ? growthOfCounts(before, last_, seconds, recent) : last_.flags;
    holds_ = last_.valid();
}

void FirmwareReader::addTo(Sample& sample, const Machine& machine, double nowS) {
    // Until the next reading, a clock that falls a little may have met one more limit, and one that moves far another.
    constexpr double sameClockShare = 0.97;
    constexpr double sameLimitShare = 0.8;
    const BusyCores busy = busyCoresOf(machine, sample);
    if (busy.first == nullptr) {
        holds_ = false;
        return;
    }
    if (nowS >= dueS_ - firmwareSlackS) {
        read(nowS, sample.durationS);
        clockThenMhz_ = busy.mhz.value();
    }
    const double share = busy.mhz.value() / clockThenMhz_;
    if (!holds_ || share < sameLimitShare || share > 1 / sameLimitShare) {
        return;
    }
    const int id = std::max(busy.first->package, 0);
    PackageSample* found = findBy(sample.packages, &PackageSample::package, id);
    PackageSample& package = found != nullptr ? *found : sample.packages.emplace_back(PackageSample{.package = id});
    package.firmwareWatts = known(package.watts) ? missing : last_.socketWatts;
    package.graphicsWatts = last_.graphicsWatts;
    package.ceilingMhz = last_.ceilingMhz;
    package.temperatureC = known(sample.temperatureC()) ? package.temperatureC : last_.hottestCoreC;
    package.firmwareLimits = weights_;
    if (share < sameClockShare) {
        std::ranges::replace(package.firmwareLimits, 0.0F, missing);
    }
    if (isAnyKnown(package.firmwareLimits)) {
        package.limits = believedLimits(machine, busy, package.firmwareLimits);
    }
}

} // namespace turboscope
