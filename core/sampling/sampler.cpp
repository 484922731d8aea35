#include "sampling/sampler.h"

#include "base/error.h"
#include "knobs/reading/settings_reader.h"
#include "machine/detect/detect.h"
#include "machine/measured_ladder.h"
#include "sampling/arithmetic.h"
#include "sampling/hardware/hardware_reader.h"
#include "sampling/probe.h"

#include <iterator>

namespace turboscope {
namespace {

/// The CPUs that need not be woken where only the packages' counters are wanted.
CpuSet allButOneInEachPackage(const Machine& machine, CpuSet untouched) {
    std::set<int> packages;
    for (const Cpu& cpu : machine.cpus) {
        if (cpu.online && !untouched.contains(cpu.id) && !packages.insert(cpu.package).second) {
            untouched.insert(cpu.id);
        }
    }
    return untouched;
}

/// Compares two readings, and not a reading with sysfs, since a container's /proc/stat may never agree with sysfs. If a
/// CPU went offline and came back between the two, the only sign is that its open files no longer read.
bool wasReplugged(const Counters& before, const Counters& after) {
    const auto unchanged = [](const CpuCounters& was, const CpuCounters& now) {
        const auto died = [](double earlier, double later) { return known(earlier) && !known(later); };
        return was.online == now.online && !died(was.stateEntries[0], now.stateEntries[0]) &&
               !died(was.throttleEvents, now.throttleEvents);
    };
    return !std::ranges::equal(before.cpus, after.cpus, unchanged);
}

/// After a hotplug: the kernel forgets an offline CPU's place, and we do not.
void keepOfflineCpus(Machine& machine, const Machine& before) {
    // Keep the earlier kinds of core: with turbo off, or all of a kind offline, they could not be detected again.
    if (machine.kinds.size() <= before.kinds.size()) {
        machine.kinds = before.kinds;
        for (Cpu& cpu : machine.cpus) {
            const Cpu* old = before.find(cpu.id);
            if (old != nullptr && !cpu.online) {
                cpu = *old;
                cpu.online = false;
            } else if (old != nullptr && old->firstSibling >= 0) {
                cpu.kind = old->kind;
            }
        }
    }
    Strings states = before.idleStates;
    std::ranges::copy_if(machine.idleStates, std::back_inserter(states),
                         [&](const std::string& name) { return !contains(before.idleStates, name); });
    machine.idleStates = states;
}

} // namespace

Sampler::Sampler(Os& os, SamplerOptions options) : os_(os), options_(std::move(options)) {
    const Instant start = os_.now();
    epochS_ = start.unixS - start.steadyS - start.suspendedS;
    open();
    for (const SourceStatus& status : machine_->sources) {
        if (options_.source && status.name == clockSourceNames.of(*options_.source) && !status.usable) {
            throw Error("the source {} cannot be used: {}", status.name, status.reason);
        }
    }
}

void Sampler::reconfigure(SamplerOptions options) {
    if (options.registers != options_.registers) {
        machine_.reset(); // The kinds are to be found anew.
    }
    options_ = std::move(options);
    hardware_.reset();
    open();
}

void Sampler::refreshRanking() {
    if (std::optional<Machine> ranked = withNewRanking(os_, *machine_)) {
        machine_ = std::make_shared<const Machine>(std::move(*ranked));
    }
}

void Sampler::open() {
    if (options_.hardware && options_.registers && options_.registers->empty()) {
        options_.registers = options_.hardware->modelRegisters(); // The module may have been loaded since.
    }
    Machine machine = detectMachine(os_, options_.registers);
    if (machine_) {
        keepOfflineCpus(machine, *machine_);
    }
    adoptMeasuredLadder(machine, options_.measuredLadder);
    if (os_.origin() != Origin::Capture) {
        machine.bootArguments =
            speedBootArguments(machine.platform == Platform::Linux ? os_.text("/proc/cmdline") : "");
    } else if (const auto noted = os_.read(captureNotes + "/boot-arguments")) {
        machine.bootArguments = speedBootArguments(*noted);
    }
    untouched_ = options_.untouched.value_or(CpuSet());
    for (const Cpu& cpu : machine.cpus) {
        if (options_.passive || (cpu.isolated && !options_.untouched)) {
            untouched_.insert(cpu.id);
        }
    }
    if (!hardware_) {
        hardware_ = options_.hardware ? options_.hardware : openHardware(os_, options_.source != ClockSource::Msr);
    }
    sources_ = {}; // Closes the old nodes first, as there may be tens of thousands.
    sources_ = openSources(os_, machine, *hardware_, {options_.source, untouched_, options_.throughHelper});
    hardwareUntouched_ =
        options_.source == ClockSource::Kernel ? allButOneInEachPackage(machine, untouched_) : untouched_;
    machine_ = std::make_shared<const Machine>(std::move(machine));
    read(before_);
    after_ = before_;
}

void Sampler::read(Counters& counters) {
    counters.time = os_.now();
    counters.cpus.assign(machine_->cpus.empty() ? 0 : machine_->cpus.back().id + 1, {});
    for (auto& [package, celsius] : counters.packageTemperatureC) {
        celsius = missing;
    }
    counters.busiestInterrupt.clear();
    counters.idleLoopSpins = machine_->bootArguments && contains(*machine_->bootArguments, "idle=poll");
    for (const ReaderPtr& reader : sources_.earlyReaders) {
        reader->read(counters);
    }
    if (!machine_->sourceUsable("load")) {
        for (const Cpu& cpu : machine_->cpus) {
            counters.cpus[cpu.id].online = cpu.online;
        }
    }
    hardware_->read(hardwareUntouched_, counters.hardware);
    if (&counters == &after_) {
        probe(counters);
    }
    for (const ReaderPtr& reader : sources_.lateReaders) {
        reader->read(counters);
    }
}

void Sampler::probe(Counters& counters) {
    probing_.clear();
    for (const int id : sources_.probeable) {
        const CpuCounters& cpu = counters.cpus[id];
        const bool measured = sources_.clock == ClockSource::Kernel
                                  ? kernelClockHolds(*machine_, before_.cpus[id], cpu)
                                  : sources_.clock == ClockSource::Msr && aperfHolds(*machine_, id, before_, counters);
        if (cpu.online && !measured) {
            probing_.push_back(id);
        }
    }
    if (probing_.empty()) {
        return;
    }
    probed_.resize(probing_.size());
    os_.probe(probing_, probed_, probeThisCpuMhz);
    for (std::size_t i = 0; i < probing_.size(); ++i) {
        counters.cpus[probing_[i]].probeMhz = probed_[i];
    }
}

Sample Sampler::take() {
    read(after_);
    Sample sample = computeSample(*machine_, sources_.clock, before_, after_);
    sample.timeS = timeOf(after_.time);
    if (sources_.firmware) {
        sources_.firmware->addTo(sample, *machine_, after_.time.steadyS);
    }
    // A suspend unplugs all CPUs but one, and the kernel makes their nodes anew.
    const bool plugged = wasSuspended(before_.time, after_.time) || wasReplugged(before_, after_);
    const bool moduleLoaded = after_.hardware.deviceReadable && !before_.hardware.deviceReadable;
    if (moduleLoaded) {
        machine_.reset(); // The registers give the turbo limits, so the kinds of core are found anew.
    }
    std::swap(before_, after_);
    // A hotplug of many CPUs takes a while, and may have gone on after the machine was last described.
    const bool pluggedSince = settling_ && !moduleLoaded && os_.cpuList(cpuFolder + "/online") != machine_->online();
    settling_ = false;
    if (plugged || moduleLoaded || pluggedSince) {
        open();
        settling_ = machine_->platform == Platform::Linux;
    }
    return sample;
}

} // namespace turboscope
