#include "sampling/hardware/package_reader.h"

#include "machine/power_zones.h"
#include "sampling/hardware/hardware_reader.h"

#include <fmt/format.h>

namespace turboscope {

/// A figure that one register of an Intel package gives at any instant. The helper must list the register too.
struct RegisterFigure {
    float PackageSample::*value;
    std::uint32_t address;
    unsigned highBit;
    unsigned lowBit;
    double scale;
    bool (&exists)(const CpuModel& model, int number);
};

namespace {

constexpr double mostPackageWatts = 700;

bool isEarlyAtom(const CpuModel* model) {
    return model != nullptr && (model->bus == BusCoding::Silvermont || model->bus == BusCoding::Airmont);
}

std::vector<std::uint32_t> packageResidencyRegisters(const CpuModel* model) {
    std::vector<std::uint32_t> addresses(reachedPackageStates.size());
    for (std::size_t i = 0; model != nullptr && i < addresses.size(); ++i) {
        if (contains(model->packageStates, reachedPackageStates[i])) {
            addresses[i] = isEarlyAtom(model) ? 0x3FA : msr::packageResidencies[i];
        }
    }
    return addresses;
}

std::uint32_t energyRegister(const Machine& machine) {
    if (hasAmdEnergyRegisters(machine.identity)) {
        return msr::amdPackageEnergy;
    }
    return findModel(machine.identity) != nullptr ? msr::packageEnergy : 0;
}

/// As turbostat's RAPL_PKG_PERF_STATUS: Xeons from Sandy Bridge on, clients from Skylake on, and few Atoms.
bool countsThrottledTime(const CpuModel& model, int number) {
    constexpr std::array without{0x2A, 0x3A, 0x3C, 0x45, 0x46, 0x3D, 0x47, 0x5C, 0x7A};
    return model.bus == BusCoding::Mhz100 && !contains(without, number);
}

/// Clients from Skylake on, and Xeons from Haswell to Emerald Rapids. Later Xeons have it only through the driver.
bool hasUncoreRegister(const CpuModel& model, int number) {
    return model.reasons == ReasonLayout::Skylake ||
           contains(std::array{0x3F, 0x47, 0x4F, 0x56, 0x55, 0x6A, 0x6C, 0x8F, 0xCF}, number);
}

constexpr std::array registerFigures{
    RegisterFigure{&PackageSample::uncoreMhz, msr::uncoreRatio, 6, 0, 100, hasUncoreRegister},
};

/// The driver's folder for the package's first die, or for the first of its uncore domains.
std::optional<CounterQuery> uncoreClockQuery(Os& os, int package) {
    const std::string firstDie = fmt::format("package_{:02}_die_00", package);
    const Strings folders = os.list(uncoreFolder);
    for (std::uint32_t index = 0; index < folders.size(); ++index) {
        const std::string folder = fmt::format("{}/{}", uncoreFolder, folders[index]);
        if ((folders[index] == firstDie || os.number(folder + "/package_id") == package) &&
            contains(os.list(folder), "current_freq_khz")) {
            return CounterQuery{CounterSet::UncoreClock, 0, index};
        }
    }
    return std::nullopt;
}

void keepOrDrop(CounterBatch& batch, std::optional<CounterBatch::Slot>& slot) {
    if (slot && !batch.keepIfRead(*slot)) {
        slot.reset();
    }
}

std::optional<std::uint64_t> valueIn(const CounterBatch& batch, std::optional<CounterBatch::Slot> slot) {
    return slot ? batch.value(*slot) : std::nullopt;
}

} // namespace

PackageReader::PackageReader(Os& os, const Machine& machine, CounterBatch& batch, int cpu, bool registersWork)
    : cpu_(cpu), package_(std::max(machine.find(cpu)->package, 0)),
      model_(registersWork ? findModel(machine.identity) : nullptr),
      residency_(batch, CounterSet::PackageSleep, cpu, packageResidencyRegisters(model_), true),
      energy_(batch, CounterSet::PackageEnergy, cpu, {registersWork ? energyRegister(machine) : 0}, true) {
    for (const auto& [package, folder] : packagePowerZones(os)) {
        std::string_view name = std::string_view(folder).substr(folder.rfind(':') + 1);
        const auto index = static_cast<std::uint32_t>(parseUnsigned(takeUntil(name, '/')).value_or(0));
        // Some kernels list a zone for each of AMD's dies too, but each of those counts the whole package.
        if (package == package_ && (zones_.empty() || machine.identity.vendor != Vendor::Amd)) {
            zones_.push_back({folder, batch.propose({CounterSet::ZoneEnergy, 0, index}), {}});
        }
    }
    if (const auto query = uncoreClockQuery(os, package_)) {
        uncoreKhz_ = batch.propose(*query);
    }
    if (registersWork) {
        units_ =
            batch.proposeRegister(cpu, hasAmdEnergyRegisters(machine.identity) ? msr::amdRaplUnits : msr::raplUnits);
    }
    if (registersWork && hasTemperatureTarget(machine.identity)) {
        temperatureTarget_ = batch.proposeRegister(cpu, msr::temperatureTarget);
        thermalStatus_ = batch.proposeRegister(cpu, msr::packageThermStatus);
    }
    if (model_ == nullptr) {
        return;
    }
    if (const ReasonLayout layout = model_->reasons; layout != ReasonLayout::None) {
        const bool haswell = layout == ReasonLayout::Haswell || layout == ReasonLayout::HaswellXeon;
        limitReasons_ = batch.proposeRegister(cpu, haswell ? msr::haswellLimitReasons : msr::limitReasons);
    }
    if (countsThrottledTime(*model_, machine.identity.model)) {
        throttledTime_ = batch.proposeRegister(cpu, msr::packageThrottledTime);
    }
    for (const RegisterFigure& figure : registerFigures) {
        if (figure.exists(*model_, machine.identity.model)) {
            registerFigures_.emplace_back(&figure, batch.proposeRegister(cpu, figure.address));
        }
    }
}

void PackageReader::choose(Os& os, const Machine& machine, CounterBatch& batch) {
    keepOrDrop(batch, limitReasons_);
    if (const auto target = bits(valueIn(batch, temperatureTarget_).value_or(0), 23, 16); target != 0) {
        maxTemperatureC_ = static_cast<double>(target);
    } else {
        thermalStatus_.reset();
    }
    keepOrDrop(batch, thermalStatus_);
    keepOrDrop(batch, uncoreKhz_);
    std::erase_if(registerFigures_, [&](const auto& each) {
        const bool driverGivesIt = uncoreKhz_ && each.first->value == &PackageSample::uncoreMhz;
        return driverGivesIt || !batch.keepIfRead(each.second);
    });
    chooseEnergy(os, machine, batch);
    // MSR_PKG_PERF_STATUS counts in the time unit of MSR_RAPL_POWER_UNIT.
    if (const auto units = valueIn(batch, units_)) {
        const int exponent = static_cast<int>(bits(*units, 19, 16));
        throttledS_ = {std::ldexp(1.0, exponent == 0 ? -10 : -exponent), range32, 1};
    } else {
        throttledTime_.reset();
    }
    keepOrDrop(batch, throttledTime_);
    residency_.choose(batch);
}

/// Units as in Linux's drivers/powercap/intel_rapl_common.c and arch/x86/events/rapl.c.
void PackageReader::chooseEnergy(Os& os, const Machine& machine, CounterBatch& batch) {
    // Intel counts for each die, and perf and the MSR device would see only one of them.
    if (zones_.size() <= 1 && known(energy_.count(batch))) {
        zones_.clear();
    }
    std::erase_if(zones_, [&](const EnergyZone& zone) { return !batch.keepIfRead(zone.slot); });
    for (EnergyZone& zone : zones_) {
        zone.joules = {1e-6, os.number(zone.folder + "max_energy_range_uj"), mostPackageWatts};
    }
    const CounterGroup::Access access = zones_.empty() ? energy_.choose(batch) : CounterGroup::Access::None;
    if (access == CounterGroup::Access::Perf) {
        joules_ = {0x1p-32, missing, mostPackageWatts};
    } else if (const auto units = valueIn(batch, units_); access == CounterGroup::Access::Msr && units) {
        const int exponent = static_cast<int>(bits(*units, 12, 8));
        const bool microjoules =
            machine.identity.vendor == Vendor::Intel && contains(std::array{0x37, 0x4C}, machine.identity.model);
        const double joulesPerCount = microjoules ? std::ldexp(1e-6, exponent) : std::ldexp(1.0, -exponent);
        joules_ = {joulesPerCount, range32, mostPackageWatts};
    }
}

void PackageReader::readInstantsOn(int awakeCpu, CounterBatch& batch) const {
    for (const OptionalSlot& slot : {limitReasons_, thermalStatus_}) {
        if (slot) {
            batch.moveTo(*slot, awakeCpu);
        }
    }
    for (const auto& [figure, slot] : registerFigures_) {
        batch.moveTo(slot, awakeCpu);
    }
}

HardwarePackageCounters PackageReader::take(const CounterBatch& batch) {
    HardwarePackageCounters counters{.package = package_, .firstCpu = cpu_};
    takeLimits(batch, counters);
    for (const auto& [figure, slot] : registerFigures_) {
        if (const auto value = batch.value(slot)) {
            counters.instant.*figure->value =
                static_cast<float>(figure->scale * static_cast<double>(bits(*value, figure->highBit, figure->lowBit)));
        }
    }
    if (uncoreKhz_) {
        counters.instant.uncoreMhz = static_cast<float>(batch.number(*uncoreKhz_) / 1000);
    }
    takeEnergy(batch, counters);
    if (const auto count = valueIn(batch, throttledTime_)) {
        counters.timeS = knownOr(counters.timeS, batch[*throttledTime_].timeS);
        counters.powerLimitedS = throttledS_.add(static_cast<double>(bits(*count, 31, 0)), counters.timeS);
    }
    residency_.fill(batch, counters.reachedTicks);
    counters.timeS = knownOr(counters.timeS, residency_.timeS(batch));
    return counters;
}

void PackageReader::takeEnergy(const CounterBatch& batch, HardwarePackageCounters& counters) {
    if (joules_.counts()) {
        counters.timeS = energy_.timeS(batch);
        counters.joules = joules_.add(energy_.count(batch), counters.timeS);
    } else if (!zones_.empty()) {
        counters.timeS = batch[zones_.front().slot].timeS;
        counters.joules = 0;
        for (EnergyZone& zone : zones_) {
            counters.joules += zone.joules.add(batch.number(zone.slot), counters.timeS);
        }
    }
}

/// IA32_PACKAGE_THERM_STATUS is in Intel's SDM, volume 3B, "Package Level Thermal Management".
void PackageReader::takeLimits(const CounterBatch& batch, HardwarePackageCounters& counters) const {
    if (const auto reasons = valueIn(batch, limitReasons_)) {
        counters.limits = decodeLimitReasons(model_->reasons, *reasons);
    }
    if (const auto status = valueIn(batch, thermalStatus_)) {
        counters.temperatureC = maxTemperatureC_ - static_cast<double>(bits(*status, 22, 16));
        counters.limits = counters.limits.value_or(0) | (bits(*status, 0, 0) != 0 ? limitBit(Limit::Thermal) : 0) |
                          (bits(*status, 2, 2) != 0 ? limitBit(Limit::Prochot) : 0);
    }
}

} // namespace turboscope
