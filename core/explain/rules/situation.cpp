#include "explain/rules/situation.h"

#include "explain/rules/cap_evidence.h"
#include "machine/core_names.h"
#include "machine/l3_domains.h"
#include "machine/top_clocks.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"

#include <map>

namespace turboscope {
namespace {

Top topOf(const Machine& machine, std::size_t index, double ratedMhz) {
    const CoreKind& kind = machine.kinds[index];
    if (index == 0 && known(ratedMhz)) {
        return {ratedMhz, "the rated clock that you gave"};
    }
    if (known(kind.turboMhz)) {
        return {kind.turboMhz, kind.topOrigin(), kind.topIsEstimate()};
    }
    const double mhz = highestClockMhz(machine, kind);
    return known(mhz) ? Top{mhz, driverListsEveryClock(machine) ? kind.maxOrigin : kind.baseOrigin} : Top();
}

double meanClockMhz(const Sample& sample, const CpuSet& cpus) {
    FigureMean mhz;
    for (const int id : cpus) {
        const CpuSample& cpu = *sample.find(id);
        mhz.add(Merge::MeanWhileBusy, cpu.busyMhz, cpu, 1);
    }
    return static_cast<float>(mhz.result(Merge::MeanWhileBusy));
}

/// The CPUs at work, by kind and package.
using BusyGroups = std::map<std::pair<std::size_t, int>, CpuSet>;

/// The fastest kind, in the package where it is slowest, or else busiest. A fault can also hold down a slower kind
/// alone, as a cap on its policies does.
BusyGroups::value_type& groupToJudge(const Machine& machine, const Sample& sample, BusyGroups& groups) {
    auto* chosen = &*groups.begin();
    if (groups.size() == 1) {
        return *chosen;
    }
    double chosenMhz = meanClockMhz(sample, chosen->second);
    for (auto other = std::next(groups.begin()); other != groups.end(); ++other) {
        const auto& [place, cpus] = *other;
        const double mhz = meanClockMhz(sample, cpus);
        const bool slowerOrBusier =
            mhz < 0.98 * chosenMhz || (mhz < 1.02 * chosenMhz && cpus.size() > chosen->second.size());
        const bool heldDownAlone = mhz < 0.9 * machine.kinds[place.first].baseMhz &&
                                   chosenMhz >= machine.kinds[chosen->first.first].baseMhz &&
                                   sample.find(*cpus.begin())->busyPct >= fullyBusyFromPct;
        if (place.first == chosen->first.first ? slowerOrBusier : heldDownAlone) {
            chosen = &*other;
            chosenMhz = mhz;
        }
    }
    return *chosen;
}

} // namespace

double nominalMhz(const Machine& machine, const CoreKind& kind) {
    return knownOr(kind.baseMhz, machine.logged() ? machine.identity.tscMhz : missing);
}

CoreLayout::CoreLayout(const Machine& machine) {
    // Cores of unknown package cannot be counted against a package's turbo limits.
    const bool packagesUnknown = machine.packageCount() == 0;
    complete = machine.allCpusListed && machine.coreCount() > 0 &&
               std::ranges::all_of(machine.cpus,
                                   [&](const Cpu& cpu) { return !cpu.online || (cpu.package < 0) == packagesUnknown; });
    for (CpuSet& threads : machine.cores()) {
        const Cpu& first = *machine.find(*threads.begin());
        coresOnLadder[{first.kind, first.package}].push_back(std::move(threads));
    }
}

Situation::Situation(const Machine& of, const Settings& with, const Sample* during, double ratedMhz, bool ofSummary,
                     std::shared_ptr<const CoreLayout> layout, const ProgramChoice& choice)
    : machine(of), settings(with), recent(during), summary(ofSummary),
      program(choice && during != nullptr ? workingUse(*during, choice->id) : nullptr),
      placeIsSure(choice && choice->sure), layout_(layout ? std::move(layout) : std::make_shared<const CoreLayout>(of)),
      boostOff_(cpusWithBoostOff(with)) {
    if (program != nullptr) {
        findProgramsCpus();
    } else {
        findBusyCpus();
    }
    top = topOf(machine, kind, ratedMhz);
    if (machine.turbo == TurboSupport::Absent || (driverListsEveryClock(machine) && !known(coreKind().turboMhz))) {
        top.name = "highest clock";
    }
    if (!loaded()) {
        hasIdleNeighbours = std::ranges::any_of(machine.cpus, &Cpu::online);
        return;
    }
    countCores();
    clockMhz = program != nullptr ? program->all.busyMhz(busy) : meanClockMhz(*recent, busy);
    discreditedMhz = coreKind().discreditedMhz;
    if (!(kind == 0 && known(ratedMhz)) && exceedsListedTop(machine, coreKind(), clockMhz)) {
        discreditedMhz = std::exchange(top, Top()).mhz;
    }
    findCeiling();
    allowedMhz = allowedBySettings();
    for (const PackageSample& each : recent->packages) {
        package = each.package == std::max(machine.find(*busy.begin())->package, 0) ? &each : package;
    }
}

double Situation::judgedFromPct() const {
    return partlyBusy ? workingFromPct : busyFromPct;
}

bool Situation::isJudged(const CpuSample* cpu) const {
    return cpu != nullptr && cpu->busyPct >= judgedFromPct() && known(cpu->busyMhz);
}

void Situation::findBusyCpus() {
    partlyBusy = recent != nullptr && std::ranges::none_of(recent->cpus, [&](const CpuSample& cpu) {
                     return cpu.busyPct >= (summary ? fullyBusyFromPct : busyFromPct);
                 });
    BusyGroups groups;
    bool allKnown = layout_->complete;
    for (const Cpu& cpu : machine.cpus) {
        const CpuSample* sample = recent != nullptr ? recent->find(cpu.id) : nullptr;
        if (isJudged(sample)) {
            CpuSet& group = groups[{cpu.kind, cpu.package}];
            group.insert(group.end(), cpu.id);
        } else if (cpu.online && !(sample != nullptr && sample->busyPct < judgedFromPct())) {
            allKnown = false;
        }
    }
    if (recent != nullptr && !groups.empty()) {
        auto& [group, cpus] = groupToJudge(machine, *recent, groups);
        kind = group.first;
        busy = std::move(cpus);
    }
    partlyBusy = partlyBusy && loaded();
    fullySampled = allKnown && loaded();
}

/// A thread that moves about leaves no CPU busy, so here the program's own time decides.
void Situation::findProgramsCpus() {
    constexpr double momentShare = 0.05;
    const double leastS = momentShare * maxOf(program->all.cpus, &CpuTime::runS);
    BusyGroups groups;
    bool allKnown = layout_->complete && std::ranges::all_of(machine.cpus, [&](const Cpu& cpu) {
                        const CpuSample* sample = recent->find(cpu.id);
                        return !cpu.online || (sample != nullptr && known(sample->busyPct));
                    });
    for (const CpuTime& time : program->all.cpus) {
        if (!(time.runS > leastS)) {
            continue;
        }
        programCpus.insert(time.cpu);
        const Cpu* cpu = machine.find(time.cpu);
        const CpuSample* sample = recent->find(time.cpu);
        if (cpu != nullptr && sample != nullptr && known(sample->busyPct + time.mhz)) {
            groups[{cpu->kind, cpu->package}].insert(time.cpu);
        } else {
            allKnown = false;
        }
    }
    placeIsSure = placeIsSure && !programCpus.empty();
    if (groups.empty()) {
        return;
    }
    // The busiest thread counts twice, since the others often wait for it.
    auto& [group, cpus] = *std::ranges::max_element(groups, {}, [&](const BusyGroups::value_type& each) {
        return program->all.secondsOn(each.second) + program->busiest.secondsOn(each.second);
    });
    kind = group.first;
    busy = std::move(cpus);
    partlyBusy = 100 * program->busiest.runS < busyFromPct * recent->programs->durationS &&
                 std::ranges::none_of(busy, [&](int id) { return recent->find(id)->busyPct >= busyFromPct; });
    fullySampled = allKnown;
}

Room Situation::roomOnFasterCores() const {
    RoomCounter counter;
    for (const auto& [place, cores] : layout_->coresOnLadder) {
        for (const CpuSet& threads : place.first < kind ? cores : std::span<const CpuSet>()) {
            counter.add(coreLoadPct(*recent, threads));
        }
    }
    return counter.room();
}

bool Situation::programAvoids(const CpuSet& cpus) const {
    return program != nullptr && intersection(programCpus, cpus).empty();
}

bool Situation::programIsOnCacheDie() const {
    if (program == nullptr || !loaded()) {
        return false;
    }
    const CacheDie die = findCacheDie(machine);
    return !die.cpus.empty() && !die.assumed && program->all.pctOn(die.cpus) > 50;
}

CpuSet Situation::judged() const {
    if (program != nullptr) {
        return placeIsSure ? programCpus : machine.online();
    }
    return fullySampled
               ? cpusWhere(machine.cpus, &Cpu::id, [&](const Cpu& cpu) { return isJudged(recent->find(cpu.id)); })
               : machine.online();
}

std::span<const CpuSet> Situation::coresOnLadder() const {
    const auto cores = layout_->coresOnLadder.find({kind, machine.find(*busy.begin())->package});
    return cores != layout_->coresOnLadder.end() ? cores->second : std::span<const CpuSet>();
}

CpuSet Situation::idleNeighbours() const {
    if (!loaded()) {
        return machine.online();
    }
    CpuSet cpus;
    for (const CpuSet& threads : coresOnLadder()) {
        if (!coreIsWorking(*recent, threads)) {
            cpus.insert(threads.begin(), threads.end());
        }
    }
    return cpus;
}

int Situation::activeCores() const {
    return loaded() ? countActiveCores(machine, *recent, coresOnLadder()) : 0;
}

void Situation::countCores() {
    for (const CpuSet& threads : coresOnLadder()) {
        if (coreIsWorking(*recent, threads)) {
            ++workingCores;
        } else {
            hasIdleNeighbours = true;
        }
    }
    busyCores = coresOf(busy);
    if (program != nullptr) { // One thread may have passed over them all.
        const double threads = std::ceil(program->all.secondsOn(busy) / recent->programs->durationS - 0.25);
        busyCores = static_cast<int>(std::fmin(busyCores, std::fmax(threads, 1)));
    }
    workingCores = std::max(workingCores, busyCores);
    if (summary) {
        workingCores = coreKind().ladder.empty() ? maxCpus : coreKind().ladder.back().activeCores;
    }
}

/// A CPU that fails to boost fails while it is measured too. So measured limits excuse a clock only if one core reached
/// the top. Where that is in doubt, they still show that a lower clock falls short.
void Situation::findCeiling() {
    const CoreKind& own = coreKind();
    ceilingMhz = top.mhz;
    if (own.ladder.empty()) {
        return;
    }
    const double stepMhz = own.ceilingMhz(workingCores);
    const bool reachedTop = own.ladder.front().mhz >= 0.95 * top.mhz;
    const bool provesShortfall = !reachedTop && (top.estimate || !known(top.mhz)) && !reaches(stepMhz);
    if (!own.ladderMeasured || reachedTop || provesShortfall) {
        ladder = own.ladder;
    }
    if (!own.ladderMeasured || provesShortfall || (reachedTop && stepMhz < own.ladder.front().mhz)) {
        ceilingMhz = std::fmin(stepMhz, top.mhz);
    }
}

/// The mean of what the settings allow the busy CPUs, since their clock is a mean too.
double Situation::allowedBySettings() const {
    std::map<int, double> capsMhz;
    for (const PolicySettings& policy : settings.policies) {
        const double policyMhz = capInForceMhz(*this, policy);
        for (auto cpu = policy.cpus.begin(); known(policyMhz) && cpu != policy.cpus.end(); ++cpu) {
            double& mhz = capsMhz.try_emplace(*cpu, missing).first->second;
            mhz = std::fmin(mhz, policyMhz);
        }
    }
    const double percentMhz = percentCapIsInForce(*this) ? percentCapMhz() : missing;
    const double sharedMhz = std::fmin(ceilingMhz, std::fmin(percentMhz, requestedCapMhz()));
    Mean allowed;
    for (const int cpu : busy) {
        const double ownMhz =
            std::fmin(std::fmin(capsMhz.contains(cpu) ? capsMhz.at(cpu) : missing, hwpCapMhzOn(*this, cpu)),
                      turboIsOffOn(cpu) ? coreKind().baseMhz : missing);
        if (!known(std::fmin(sharedMhz, ownMhz))) {
            return missing;
        }
        allowed.add(std::fmin(sharedMhz, ownMhz), program != nullptr ? program->all.secondsOn(CpuSet{cpu}) : 1);
    }
    return allowed.value();
}

bool Situation::reaches(double mhz) const {
    // Under half a step, so that a missing step always shows; measured turbo limits are themselves less sure.
    return clockMhz >=
           mhz - (coreKind().ladderMeasured ? 0.02 * mhz : std::max(0.45 * knownOr(machine.busMhz, 100), 0.01 * mhz));
}

bool Situation::nearTop() const {
    return (top.estimate || coreKind().topIsRated) && clockMhz >= 0.95 * top.mhz;
}

bool Situation::withinSpreadOfCores() const {
    return coreKind().topIsRated && ceilingMhz == top.mhz && clockMhz >= 0.9 * top.mhz;
}

bool Situation::ceilingIsLoose() const {
    return top.estimate || (coreKind().topIsRated && workingCores > 1 && ladder.empty());
}

bool Situation::isFarBelowNominal() const {
    // The base clock of an Intel hybrid, which it keeps to without turbo, may be little over half the TSC's rate.
    const bool baseMayBeLower = !known(coreKind().baseMhz) &&
                                (machine.kinds.size() > 1 || (turboIsOff() && machine.identity.vendor != Vendor::Amd));
    return machine.logged() && clockMhz < (baseMayBeLower ? 0.5 : 0.8) * nominalMhz(machine, coreKind());
}

bool Situation::turboIsOffOn(int cpu) const {
    return settings.turbo == TurboState::FirmwareOff || boostOff_.contains(cpu) ||
           (settings.turbo == TurboState::Off && boostOff_.empty());
}

bool Situation::turboIsOff() const {
    const CpuSet cpus = busyOrAll();
    return cpus.empty() ? turboIsOffOn(-1) : std::ranges::all_of(cpus, [&](int cpu) { return turboIsOffOn(cpu); });
}

double Situation::capMhz(const PolicySettings& policy) const {
    const double mhz = std::fmin(policy.maxMhz, policy.firmwareCapMhz);
    // On FreeBSD one level is both the switch and the cap.
    const bool justTurboOff = settings.turbo == TurboState::Off && policy.uncappedMhz - mhz < 1.5;
    return mhz < policy.uncappedMhz - 0.5 && !justTurboOff ? mhz : missing;
}

double Situation::requestedCapMhz() const {
    if (!loaded() || settings.powerd == Powerd::Absent || settings.policies.empty()) {
        return missing;
    }
    const double requestedMhz = meanOver(*recent, busy).requestedMhz;
    return requestedMhz < settings.policies.front().uncappedMhz - 0.5 ? requestedMhz : missing;
}

int Situation::coresOf(const CpuSet& cpus) const {
    std::vector<int> cores;
    cores.reserve(cpus.size());
    for (const int id : cpus) {
        const Cpu* cpu = machine.find(id);
        cores.push_back(cpu != nullptr && cpu->firstSibling >= 0 ? cpu->firstSibling : id);
    }
    std::ranges::sort(cores);
    return static_cast<int>(std::unique(cores.begin(), cores.end()) - cores.begin());
}

std::string Situation::nameOf(const CpuSet& cpus) const {
    return describeCores(machine, cpus,
                         machine.pasted || machine.logged() ? CpuNumbers::Always : CpuNumbers::IfPartOfCore);
}

std::string Situation::nameWithIs(const CpuSet& cpus) const {
    return nameOf(cpus) + (isOneCore(machine, cpus) ? " is" : " are");
}

} // namespace turboscope
