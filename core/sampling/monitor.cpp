#include "sampling/monitor.h"

#include "base/error.h"
#include "base/quantities.h"
#include "knobs/registry.h"
#include "machine/devices/survey.h"
#include "machine/settings_differences.h"
#include "os/native.h"

namespace turboscope {
namespace {

/// A clock limit reads no higher than the top, which turbo moves. Whether it has moved only for that reason.
bool followsTurbo(const Settings& before, const Settings& after, double PolicySettings::*limit) {
    return std::ranges::all_of(before.policies, [&](const PolicySettings& was) {
        const PolicySettings* is = findBy(after.policies, &PolicySettings::name, was.name);
        if (is == nullptr) {
            return true;
        }
        const double topMhz = std::fmin(was.uncappedMhz, is->uncappedMhz);
        return !(std::abs(std::fmin(was.*limit, topMhz) - std::fmin(is->*limit, topMhz)) > 1.5);
    });
}

/// powerd moves FreeBSD's level with the load. The settings that follow from the level are then readings, and their
/// changes are no news.
Strings changesWorthMarking(const Settings& before, const Settings& after) {
    const auto list = [&](const Settings& settings) {
        NamedValues values = listSettings(settings);
        if (before.powerd != Powerd::Absent || after.powerd != Powerd::Absent) {
            std::erase_if(values, [](const auto& entry) { return entry.first == "turbo" || entry.first == "max-mhz"; });
        }
        return values;
    };
    Strings lines;
    auto differences = listDifferences(list(onCpusSharedWith(before, after)), list(onCpusSharedWith(after, before)));
    if (findBy(differences, &NamedDifference::name, std::string("turbo")) != nullptr) {
        std::erase_if(differences, [&](const NamedDifference& each) {
            return (each.name == "max-mhz" && followsTurbo(before, after, &PolicySettings::maxMhz)) ||
                   (each.name == "min-mhz" && followsTurbo(before, after, &PolicySettings::minMhz));
        });
    }
    for (const NamedDifference& each : differences) {
        const KnobDefinition* knob = findDefinition(each.name);
        const std::string unit =
            knob != nullptr && !knob->unit.empty() && known(parseNumber(each.after)) ? ' ' + knob->unit : "";
        lines.push_back(
            fmt::format("{}: {} → {}{}", knob != nullptr ? knob->title : each.name, each.before, each.after, unit));
    }
    return lines;
}

/// Whether a CPU slept deeper or ran faster than these settings allow, so that they must have changed.
bool contradicts(const Machine& machine, const Settings& settings, const Sample& sample) {
    constexpr double leastSleepPct = 1;
    constexpr double clockTolerance = 1.02;
    const Strings& states = machine.idleStates;
    for (const auto& [id, limit] : settings.idleLimit) {
        const CpuSample* cpu = machine.idleBasis == IdleBasis::Reached ? nullptr : sample.find(id);
        for (std::size_t i = std::min(states.size(), maxIdleStates); cpu != nullptr && i-- > 0 && states[i] != limit;) {
            if (cpu->statePct[i] > leastSleepPct) {
                return true;
            }
        }
    }
    return std::ranges::any_of(settings.policies, [&](const PolicySettings& policy) {
        return std::ranges::any_of(policy.cpus, [&](int id) {
            const CpuSample* cpu = sample.find(id);
            const double capMhz = policy.maxMhz < policy.uncappedMhz ? policy.maxMhz : missing;
            const bool turboOff = policy.boostOff || (settings.turbo == TurboState::Off && !policy.boostRead);
            return cpu != nullptr && cpu->busyPct >= workingFromPct &&
                   cpu->busyMhz > clockTolerance * std::fmin(capMhz, turboOff ? machine.kindOf(id).baseMhz : missing);
        });
    });
}

double meanClockOfBusyCpusMhz(const Sample& sample) {
    Mean mhz;
    for (const CpuSample& cpu : sample.cpus) {
        mhz.add(cpu.busyMhz, cpu.busyPct >= busyFromPct ? 1 : 0);
    }
    return mhz.value();
}

/// The reader answers only so often. Faster sampling does without its counters, and keeps the registers.
SamplerOptions optionsForInterval(SamplerOptions options, double intervalS) {
    if (options.hardware && intervalS < options.hardware->shortestIntervalS()) {
        options.hardware.reset();
    }
    return options;
}

} // namespace

void checkInterval(double seconds) {
    if (!known(seconds) || seconds < shortestIntervalS || seconds > longestIntervalS) {
        throw UsageError("the interval must be from {} to {} seconds, not {}", shortestIntervalS, longestIntervalS,
                         seconds);
    }
}

Monitor::Monitor(Os& os, SamplerOptions options, double intervalS, bool followSettings, UpdateSink sink)
    : os_(os), options_(std::move(options)), sampler_(os, optionsForInterval(options_, intervalS)), supply_(os),
      sink_(std::move(sink)), intervalS_(intervalS), dueS_(os.now().steadyS + intervalS) {
    if (followSettings) {
        settingsReader_.emplace(os);
    }
    adoptMachine();
    refreshSettings();
}

double Monitor::secondsUntilDue() {
    return std::max(dueS_ - os_.now().steadyS, 0.0);
}

double Monitor::secondsUntilStep() {
    return std::max((glanceIsNext() ? programs_->glanceDueS() : dueS_) - os_.now().steadyS, 0.0);
}

bool Monitor::glanceIsNext() const {
    constexpr double leastLeadS = 0.005;
    return programs_ && programs_->glanceDueS() < dueS_ - leastLeadS;
}

bool Monitor::step() {
    if (glanceIsNext()) {
        programs_->glance();
        return false;
    }
    tick();
    return true;
}

void Monitor::followPrograms(ProgramFocus focus) {
    if (programs_) {
        programs_->setFocus(std::move(focus));
    } else {
        programs_ = std::make_unique<ProgramFollower>(os_, std::move(focus));
    }
}

void Monitor::setInterval(double seconds) {
    dueS_ += seconds - intervalS_;
    const bool otherCounters =
        optionsForInterval(options_, seconds).hardware != optionsForInterval(options_, intervalS_).hardware;
    intervalS_ = seconds;
    if (otherCounters) {
        reconfigure(options_);
    }
}

void Monitor::reconfigure(SamplerOptions options) {
    options_ = std::move(options);
    sampler_.reconfigure(optionsForInterval(options_, intervalS_));
    if (programs_) {
        programs_->restart();
    }
    dueS_ = os_.now().steadyS + intervalS_;
    adoptMachine();
}

void Monitor::followWakers(WakerOpener open, double spacingS) {
    wakers_.reset();
    if (open) {
        wakers_ = std::make_unique<WakerFollower>(os_, std::move(open), machine_, spacingS, [this](std::string text) {
            addEvent(EventKind::Note, std::move(text));
        });
    }
}

void Monitor::addEvent(EventKind kind, std::string text) {
    sink_(Event{sampler_.timeOf(os_.now()), kind, std::move(text)});
}

void Monitor::adoptMachine() {
    const MachinePtr last = std::exchange(machine_, sampler_.machine());
    if (last == machine_) {
        return;
    }
    sink_(machine_);
    if (settingsReader_) {
        settingsReader_.emplace(os_);
        settingsDueS_ = 0;
    }
    const CpuSet before = last ? last->online() : machine_->online();
    if (const CpuSet gone = without(before, machine_->online()); !gone.empty()) {
        addEvent(EventKind::Gap, describeCpus(gone) + " offline");
    }
    if (const CpuSet back = without(machine_->online(), before); !back.empty()) {
        addEvent(EventKind::Gap, describeCpus(back) + " online");
    }
}

/// Gaining or losing privilege changes what can be seen, which is no change of a setting. So the new side of the
/// comparison is read with what was known of the machine on the old side.
Strings Monitor::changesSinceLastRead(const Settings& fresh) {
    const MachinePtr knownThen = std::exchange(settingsMachine_, machine_);
    const bool latencyRead = sampler_.hardware().latencyRead;
    const bool latencyReadTwice = std::exchange(latencyWasRead_, latencyRead) && latencyRead;
    if (!settings_) {
        return {};
    }
    const bool redescribed = knownThen != machine_ && knownThen->online() == machine_->online();
    Settings now = redescribed && settingsReader_ ? settingsReader_->read(*knownThen, sampler_.untouched()) : fresh;
    now.latencyLimitUs = latencyReadTwice ? fresh.latencyLimitUs : settings_->latencyLimitUs;
    return changesWorthMarking(*settings_, now);
}

/// The survey of the last settings, unless a new one is due and differs.
DevicesPtr Monitor::devicesNow(bool changedByUs) {
    DevicesPtr last = settings_ ? settings_->devices : nullptr;
    const double startS = os_.now().steadyS;
    if (last && !changedByUs && startS < devicesDueS_) {
        return last;
    }
    DeviceSurvey survey = surveyDevices(os_, *machine_);
    const double endS = os_.now().steadyS;
    // Every half minute, or as often as costs 0.01% of a CPU. The bound keeps one stall from ending the surveys.
    devicesDueS_ = endS + std::clamp(1e4 * (endS - startS), 30.0, 600.0);
    return last && *last == survey ? last : std::make_shared<const DeviceSurvey>(std::move(survey));
}

void Monitor::refreshSettings(const std::string& cause) {
    if (!settingsReader_) {
        return;
    }
    const double startS = os_.now().steadyS;
    // Our own change has woken those CPUs anyway, and must be seen.
    Settings fresh = settingsReader_->read(*machine_, cause.empty() ? sampler_.untouched() : CpuSet());
    const double endS = os_.now().steadyS;
    // Every two seconds, or as often as costs 0.2% of a CPU; beyond half a minute, as costs 5%. The first read also
    // opens the nodes, so is no guide.
    const double costS = settingsDueS_ == 0 ? 0 : endS - startS;
    settingsDueS_ = endS + std::max(std::clamp(500 * costS, 1.9, 30.0), 20 * costS);
    settingsAffordableS_ = endS + 20 * costS;
    fresh.latencyLimitUs = sampler_.hardware().latencyLimitUs;
    fresh.latencyHolder = sampler_.hardware().latencyHolder;
    const Strings differences = changesSinceLastRead(fresh);
    if (!cause.empty()) {
        addEvent(EventKind::Setting, cause);
    } else if (!differences.empty()) {
        addEvent(EventKind::Setting, join(differences, "; "));
    }
    if (settings_ && fresh.tunables.contains("x3d-mode") && fresh.tunables != settings_->tunables) {
        rankingReadsLeft_ = 3; // The firmware tells the kernel of its new ranking some time after the write.
    }
    fresh.devices = devicesNow(!cause.empty());
    supply_.describeIn(fresh);
    const bool changed = !settings_ || listSettings(fresh) != listSettings(*settings_) ||
                         fresh.powerd != settings_->powerd || fresh.resumeLatencyUs != settings_->resumeLatencyUs ||
                         fresh.powerLimits.size() != settings_->powerLimits.size();
    if (changed || fresh.devices != settings_->devices || !supply_.isDescribedIn(*settings_)) {
        fresh.daemons = changed ? runningDaemons(os_) : settings_->daemons;
        settings_ = std::make_shared<const Settings>(std::move(fresh));
        sink_(settings_);
    }
}

void Monitor::backOff(double costS) {
    // Two slow samples in a row, so that one stall or one hotplug does not count.
    const double neededS = 2 * std::min(costS, std::exchange(lastCostS_, costS));
    const double stretchedS = neededS > intervalS_ ? neededS : 0;
    if (stretchedS > 0 && stretchedS_ == 0) {
        addEvent(EventKind::Note, fmt::format("sampling slows to every {}", formatDuration(stretchedS)));
    }
    stretchedS_ = stretchedS;
}

void Monitor::moveAside() {
    const bool needed = !underTest_.empty() || !sampler_.untouched().empty();
    if (os_.origin() == Origin::Native && (movedAside_ || needed)) {
        movedAside_ = needed;
        const CpuSet spare = without(without(machine_->usable(), underTest_), sampler_.untouched());
        pinThread(spare.empty() ? machine_->usable() : spare);
    }
}

void Monitor::tick() {
    moveAside();
    const double startS = os_.now().steadyS;
    const auto sample = std::make_shared<Sample>(sampler_.take());
    sample->programs = programs_ ? programs_->take(*sampler_.machine(), *sample) : nullptr;
    const double endS = os_.now().steadyS;
    const bool plugged = sample->gap && sampler_.machine()->online() != machine_->online();
    if (rankingReadsLeft_ > 0) {
        --rankingReadsLeft_;
        sampler_.refreshRanking();
    }
    adoptMachine();
    if (sample->gap && !plugged) {
        addEvent(EventKind::Gap, "suspend");
    }
    // Only the first of a run of such samples, or a driver that ignores a limit would have it read every time.
    const bool contradicted = settings_ && contradicts(*machine_, *settings_, *sample);
    const bool news = contradicted && !contradicted_;
    contradicted_ = contradicted;
    // A cap that came and went between two readings would be ruled out, so a dip in the clock brings one forward.
    constexpr double dipShare = 0.985;
    const double busyMhz = meanClockOfBusyCpusMhz(*sample);
    const bool dips = busyMhz < dipShare * std::exchange(lastBusyMhz_, busyMhz);
    dipped_ = dipped_ || dips;
    if (std::optional<Event> mark = supply_.follow(*sample, dips)) {
        addEvent(mark->kind, std::move(mark->text));
    }
    const bool otherSupply = settings_ && !supply_.isDescribedIn(*settings_);
    if (news || otherSupply || endS >= (dipped_ ? settingsAffordableS_ : settingsDueS_)) {
        dipped_ = false;
        refreshSettings();
    }
    sample->wakers = wakers_ ? wakers_->takeIfDue(machine_) : nullptr;
    sink_(SamplePtr(sample));
    backOff(endS - startS);
    const double periodS = std::max(intervalS_, stretchedS_);
    // Samples stay evenly spaced, unless that would leave less than half a period between two of them.
    const double restedS = os_.now().steadyS + periodS / 2;
    dueS_ = dueS_ + periodS > restedS ? dueS_ + periodS : std::max(startS + periodS, restedS);
}

} // namespace turboscope
