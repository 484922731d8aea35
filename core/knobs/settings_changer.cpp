#include "knobs/settings_changer.h"

#include "knobs/definitions/device_knobs.h"
#include "knobs/definitions/policies.h"
#include "knobs/plan_writing.h"
#include "machine/detect/detect.h"

namespace turboscope {
namespace {

/// Whether a change to `knob` resets or bounds `other`. An empty `knob` stands for all.
bool disturbs(const std::string& knob, const std::string& other) {
    const KnobDefinition* first = findDefinition(knob);
    const KnobDefinition* second = findDefinition(other);
    return knob.empty() || knob == other ||
           (first != nullptr && second != nullptr && first < second && contains(first->moves, other));
}

/// The first node of a change that someone else has written. Those in `covered` belong to a later change of ours.
std::string overwrittenNode(Os& os, const std::vector<Write>& writes, const std::vector<NodeAlreadySet>& alreadySet,
                            std::set<std::string>& covered) {
    std::string first;
    for (const Write& write : writes) {
        if (write.value && covered.insert(write.node).second && first.empty() && overwritten(os, write)) {
            first = write.node;
        }
    }
    for (const auto& [node, value, anyUpTo] : alreadySet) {
        const std::string now = covered.insert(node).second && first.empty() ? os.read(node).value_or(value) : value;
        if (now != value && !(parseNumber(now) <= anyUpTo)) {
            first = node;
        }
    }
    return first;
}

/// Each knob with the value that it has now, which is not the one that was found if something else has set it since.
std::string describeRecovery(const std::vector<UndoReport>& reports, const NamedValues& settings) {
    Strings knobs;
    Strings parts;
    for (auto report = reports.rbegin(); report != reports.rend(); ++report) {
        const std::string& knob = report->knob;
        if (contains(knobs, knob)) {
            continue;
        }
        knobs.push_back(knob);
        const auto now = std::ranges::find_if(settings, [&](auto& each) { return each.first == knob; });
        if (now == settings.end() && isDeviceKnob(knob)) {
            parts.push_back(fmt::format("the device of {} has gone", knob));
            continue;
        }
        const std::string value = now != settings.end() ? now->second : "an unknown value";
        const bool stays =
            std::ranges::any_of(reports, [&](auto& each) { return each.knob == knob && each.otherValueStays; });
        parts.push_back(stays ? fmt::format("{} is {}, since a value that was set later stays", printable(knob), value)
                              : fmt::format("{} back to {}", printable(knob), value));
    }
    const bool killed = std::ranges::any_of(reports, [](auto& each) { return !each.wasStuck; });
    return fmt::format("put back what {}: {}", killed ? "a killed helper had left" : "could not be put back earlier",
                       join(parts, ", "));
}

} // namespace

/// An experiment changes a knob before every run, so settings whose reading wakes a CPU are read again only when they
/// are the ones to change.
std::shared_ptr<const SettingsChanger::State> SettingsChanger::readState(const std::string& knob) {
    if (!registers_) {
        registers_ = readModelRegisters(os_, detectMachine(os_, ModelRegisters()).online());
    }
    Machine machine = detectMachine(os_, registers_);
    for (const Cpu& cpu : machine.cpus) {
        highestMhz_ = std::fmax(highestMhz_, knownOr(cpu.discreditedMhz, cpu.maxMhz));
    }
    const KnobDefinition* definition = findDefinition(knob);
    if (!reader_ || readerCpus_ != machine.online() || (definition != nullptr && definition->readingWakesCpus)) {
        reader_.emplace(os_);
        readerCpus_ = machine.online();
    }
    Settings settings = reader_->read(machine, readerCpus_);
    return std::make_shared<const State>(State{std::move(machine), std::move(settings)});
}

/// That knob alone; or all, for the error message, if this machine has none of that name.
std::vector<Knob> SettingsChanger::knobsFor(const State& state, const std::string& knob) {
    std::vector<Knob> knobs = listKnobs(os_, state.machine, state.settings, knob);
    if (knobs.empty()) {
        return describeKnobs(os_, state.machine, state.settings);
    }
    if (Knob& found = knobs.front(); found.unit == "MHz" && found.numeric()) {
        found.highest = std::fmax(found.highest, highestMhz_);
    }
    for (const Entry& entry : entries_) {
        allowRangesFound(knobs, {entry.inForce});
    }
    return knobs;
}

/// A clock limit reads lower under our own change of turbo or of the cap, so it is taken from before that change.
Knob SettingsChanger::asFound(const Knob& knob) {
    for (const Entry& entry : entries_) {
        const Change& earlier = entry.inForce.change;
        const bool hides = (earlier.knob == "turbo" && earlier.value == "off") ||
                           (earlier.knob == "max-mhz" && knob.name == "min-mhz");
        if (hides && knob.unit == "MHz") {
            return describeKnobs(os_, entry.before->machine, entry.before->settings, knob.name).at(0);
        }
    }
    return knob;
}

/// With turbo off, a limit above the base clock reads as the base clock. So turbo is switched on for a moment, and the
/// limits are saved as part of the change. A change of turbo by us has saved them already.
void SettingsChanger::saveLimitsHiddenByTurbo(const State& state, const Change& change, std::uint32_t id) {
    const std::vector<Policy> hidden = policiesHiddenByTurbo({os_, state.machine, state.settings}, change);
    const bool saved = std::ranges::any_of(
        entries_, [](const Entry& entry) { return entry.inForce.change.knob == "turbo" && entry.inForce.wrote; });
    if (hidden.empty() || saved || !describeKnobs(os_, state.machine, state.settings, "turbo").at(0).available()) {
        return;
    }
    const std::size_t depth = entries_.size();
    try {
        apply({"turbo", "on"});
        const auto shown = readState(change.knob);
        checkChanges(knobsFor(*shown, change.knob), shown->machine, {change});
        WritePlan plan{{os_, shown->machine, shown->settings}, change, {}, {}};
        for (const Policy& policy : policiesOf(plan, change)) {
            saveClockLimits(plan, policy);
        }
        writeAndVerify(os_, *writer_, id, change.knob, plan.writes);
    } catch (const std::exception&) {
        if (entries_.size() > depth) {
            undo(depth);
        }
        throw;
    }
    undo(depth);
}

/// A write that a link does not follow still lifts its bar, and the writer cannot tell that there was one. It is known
/// here if the link has followed before, under another ASPM policy.
void SettingsChanger::writeMindingBars(std::uint32_t id, const std::string& knob, std::vector<Write>& writes) {
    const auto lifted =
        std::ranges::find_if(writes, [](const Write& write) { return isLinkNode(write.node) && write.value == "1"; });
    try {
        writeAndVerify(os_, *writer_, id, knob, writes);
    } catch (const Error&) {
        if (lifted != writes.end() && barredLinks_.contains(lifted->node) && os_.read(lifted->node) == "0") {
            writer_->write(id, knob, {{lifted->node, "0"}});
        }
        throw;
    }
    if (lifted != writes.end()) {
        barredLinks_.insert(lifted->node);
    }
}

void SettingsChanger::apply(const Change& change) {
    const auto state = readState(change.knob);
    const std::vector<Knob> knobs = knobsFor(*state, change.knob);
    const Change checked = checkChanges(knobs, state->machine, {change}).front();
    WritePlan plan{{os_, state->machine, state->settings}, checked, {}, {}};
    findDefinition(checked.knob)->planWrites(plan);
    const bool writes = std::ranges::any_of(plan.writes, [](const Write& write) { return write.value.has_value(); });
    const Knob& knob = *findKnob(knobs, checked.knob);
    const std::uint32_t id = ++lastId_;
    const Knob found = asFound(knob);
    entries_.push_back(
        {id, {checked, writes, "", found.values, knob.highest, found.uncapped}, state, {}, plan.alreadySet});
    if (writes) {
        saveLimitsHiddenByTurbo(*state, checked, id);
    } else {
        plan.writes.clear(); // Nothing can reset the nodes that were saved.
    }
    writeMindingBars(id, checked.knob, plan.writes);
    writer_->settle(id);
    entries_.back().writes = std::move(plan.writes);
}

/// What cannot be restored stays in the writer's journal, for another try.
bool SettingsChanger::undo(std::size_t index) {
    const std::uint32_t id = entries_[index].id;
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(index));
    UndoReport report = writer_->undo(id);
    if (report.stuck.empty()) {
        return true;
    }
    failedUndos_.push_back(std::move(report));
    return false;
}

/// Undoes the knob's changes and those that depend on them. Returns them in their order of application.
std::vector<Change> SettingsChanger::undoWithDependents(const std::string& knob) {
    std::vector<Change> undone;
    for (std::size_t i = entries_.size(); i-- > 0;) {
        if (const Change change = entries_[i].inForce.change; disturbs(knob, change.knob) && undo(i)) {
            undone.insert(undone.begin(), change);
        }
    }
    return undone;
}

/// A change that no longer fits, such as an EPP under the performance governor, is dropped. One for several CPUs stays
/// on those that are still online.
void SettingsChanger::reapply(const std::vector<Change>& changes) {
    for (Change change : changes) {
        const std::size_t depth = entries_.size();
        try {
            if (!change.cpus.isAll()) {
                change.cpus = change.cpus.among(detectMachine(os_, registers_).online());
            }
            apply(change);
        } catch (const Error&) {
            if (entries_.size() > depth) {
                undo(depth);
            }
        }
    }
}

/// Throws if something that was left in the journal still cannot be put back.
std::optional<std::vector<UndoReport>> SettingsChanger::acquire() {
    auto reports = writer_->acquire();
    if (const std::string stuck = reports ? describeStuck(os_, *reports) : ""; !stuck.empty()) {
        writer_->release();
        throw Error("{}", stuck);
    }
    return reports;
}

void SettingsChanger::finish() {
    const std::string stuck = describeStuck(os_, std::exchange(failedUndos_, {}));
    if (entries_.empty()) {
        writer_->release();
        reader_.reset(); // A driver may be loaded before the next change.
    }
    if (!stuck.empty()) {
        throw Error("{}", stuck);
    }
}

std::string SettingsChanger::recover() {
    const std::lock_guard guard(mutex_);
    const auto reports = entries_.empty() ? acquire() : std::nullopt;
    if (!reports) {
        return "";
    }
    std::string done;
    if (!reports->empty()) {
        const auto state = readState("");
        NamedValues values = listSettings(state->settings);
        for (const Knob& knob : describeDeviceKnobs({os_, state->machine, state->settings})) {
            values.emplace_back(knob.name, knob.value);
        }
        done = describeRecovery(*reports, values);
    }
    finish();
    return done;
}

void SettingsChanger::set(const Change& change) {
    const std::lock_guard guard(mutex_);
    const auto state = readState(change.knob);
    // Checked first, so that a refused request disturbs nothing.
    checkChanges(knobsFor(*state, change.knob), state->machine, {change});
    // Another may have been killed since we started.
    if (entries_.empty() && !acquire()) {
        throw Error("another Turboscope has changes in force; revert them there first");
    }

    const std::vector<Change> undone = undoWithDependents(change.knob);
    std::vector<Change> wanted = undone;
    std::erase_if(wanted, [&](const Change& old) { return old.knob == change.knob && change.cpus.includes(old.cpus); });
    const auto above = std::ranges::find_if(wanted, [&](const Change& old) { return old.knob != change.knob; });
    try {
        if (failedUndos_.empty()) {
            reapply({wanted.begin(), above});
            apply(change);
            reapply({above, wanted.end()});
        } else {
            reapply(undone);
        }
    } catch (const std::exception&) {
        undoWithDependents(change.knob);
        reapply(undone);
        finish();
        throw;
    }
    finish();
}

void SettingsChanger::revert(const std::string& knob) {
    const std::lock_guard guard(mutex_);
    if (std::ranges::any_of(entries_,
                            [&](const Entry& entry) { return knob.empty() || entry.inForce.change.knob == knob; })) {
        std::vector<Change> others = undoWithDependents(knob);
        std::erase_if(others, [&](const Change& change) { return knob.empty() || change.knob == knob; });
        reapply(others);
        finish();
    }
}

std::vector<ChangeInForce> SettingsChanger::changes() {
    const std::lock_guard guard(mutex_);
    const std::set<std::uint32_t> journalled = writer_->journalled();
    std::vector<ChangeInForce> inForce;
    std::set<std::string> covered;
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
        if (!journalled.contains(entry->id)) {
            continue;
        }
        ChangeInForce change = entry->inForce;
        // A link follows the ASPM policy, which leaves the change to its bar in force.
        if (const std::string node = overwrittenNode(os_, entry->writes, entry->alreadySet, covered);
            !node.empty() && !isLinkNode(node)) {
            const Strings daemons = runningDaemons(os_);
            // A clock limit also reads lower while another limit is below it.
            const std::string how = node.ends_with("_freq")
                                        ? fmt::format("or held at {:.0f} MHz", os_.number(node) / 1000)
                                        : "with " + quote(os_.text(node));
            change.overwritten = fmt::format("{} was overwritten {} by {}", change.change.knob, how,
                                             daemons.empty() ? "the kernel or another program"
                                                             : "a daemon, probably " + join(daemons, " or "));
        }
        inForce.insert(inForce.begin(), std::move(change));
    }
    return inForce;
}

} // namespace turboscope
