#include "tuning/tuner.h"

#include "base/error.h"
#include "machine/detect.h"
#include "tuning/node_writes.h"

namespace turboscope {
namespace {

/// Whether a change to `knob` resets or bounds `other`.
bool disturbs(const std::string& knob, const std::string& other) {
    const std::size_t lastRank = knobRank(knob == "smt" ? "idle-limit" : "min-mhz");
    return knob.empty() || knob == other || (knobRank(knob) < knobRank(other) && knobRank(other) <= lastRank);
}

} // namespace

Machine Tuner::describeMachine() {
    if (!registers_) {
        registers_ = readModelRegisters(os_, detectMachine(os_, ModelRegisters()).online());
    }
    return detectMachine(os_, registers_);
}

Strings Tuner::recover() {
    const std::lock_guard guard(mutex_);
    if (!journal_.lock()) {
        return {};
    }
    entries_ = journal_.load();
    Strings restored;
    for (const JournalEntry& entry : entries_) {
        restored.push_back(fmt::format("{} back to {}", entry.change.knob, entry.before));
    }
    takeOff("");
    finish();
    return restored;
}

void Tuner::makeWrites(std::vector<Write>& writes) {
    journal_.save(entries_);
    for (Write& write : writes) {
        tellCapFromRequest(os_, write);
    }
    journal_.save(entries_);
    writeAndVerify(os_, writes);
    journal_.save(entries_);
}

void Tuner::apply(const Change& change) {
    const Machine machine = describeMachine();
    const Settings settings = SettingsReader(os_).read(machine);
    const auto knobs = listKnobs(os_, machine, settings);
    const Change checked = checkChanges(knobs, machine, {change}).front();
    entries_.push_back({checked, findKnob(knobs, checked.knob)->value, planWrites(os_, machine, settings, checked)});
    makeWrites(entries_.back().writes);
}

/// Undoes the knob's changes and those that rest on them. Returns them in their order of application.
std::vector<Change> Tuner::takeOff(const std::string& knob) {
    std::vector<Change> taken;
    for (std::size_t i = entries_.size(); i-- > 0;) {
        if (!disturbs(knob, entries_[i].change.knob)) {
            continue;
        }
        const std::vector<Write> stuck = undoWrites(os_, entries_[i].writes);
        for (const Write& write : stuck) {
            mends_.push_back(mendingCommand(os_.platform(), write));
        }
        if (stuck.empty()) {
            taken.insert(taken.begin(), entries_[i].change);
            entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(i));
        } else {
            entries_[i].writes = stuck; // They stay in the journal, for another try.
        }
        journal_.save(entries_);
    }
    return taken;
}

/// One that no longer fits, such as an EPP under the governor that has come back, lapses.
void Tuner::putOn(const std::vector<Change>& changes) {
    for (const Change& change : changes) {
        const std::size_t depth = entries_.size();
        try {
            apply(change);
        } catch (const Error&) {
            if (entries_.size() > depth && undoWrites(os_, entries_.back().writes).empty()) {
                entries_.pop_back();
                journal_.save(entries_);
            }
        }
    }
}

void Tuner::finish() {
    if (entries_.empty()) {
        journal_.unlock();
    }
    if (!mends_.empty()) {
        throw Error("could not put everything back; this mends it: {}", join(std::exchange(mends_, {}), "; "));
    }
}

void Tuner::set(const Change& change) {
    const std::lock_guard guard(mutex_);
    // A refused request must disturb nothing. Our own lower power limit does not narrow that knob's range.
    const Machine machine = describeMachine();
    auto knobs = listKnobs(os_, machine, SettingsReader(os_).read(machine));
    for (const JournalEntry& entry : entries_) {
        for (Knob& knob : knobs) {
            knob.highest =
                knob.name == "power-limit" && knob.name == entry.change.knob ? parseNumber(entry.before) : knob.highest;
        }
    }
    checkChanges(knobs, machine, {change});
    if (entries_.empty()) {
        if (!journal_.lock()) {
            throw Error("another Turboscope has changes in force; revert them there first");
        }
        entries_ = journal_.load(); // It may have been killed since we started.
        takeOff("");
    }

    const std::vector<Change> taken = takeOff(change.knob);
    std::vector<Change> wanted = taken;
    std::erase_if(wanted, [&](const Change& old) {
        return old.knob == change.knob && (change.cpus.empty() || old.cpus == change.cpus);
    });
    const auto above =
        std::find_if(wanted.begin(), wanted.end(), [&](const Change& old) { return old.knob != change.knob; });
    try {
        if (mends_.empty()) {
            putOn({wanted.begin(), above});
            apply(change);
            putOn({above, wanted.end()});
        }
    } catch (const Error&) {
        takeOff(change.knob);
        putOn(taken);
        finish();
        throw;
    }
    finish();
}

void Tuner::revert(const std::string& knob) {
    const std::lock_guard guard(mutex_);
    if (knob.empty() ||
        std::any_of(entries_.begin(), entries_.end(), [&](const auto& entry) { return entry.change.knob == knob; })) {
        std::vector<Change> others = takeOff(knob);
        std::erase_if(others, [&](const Change& change) { return knob.empty() || change.knob == knob; });
        putOn(others);
        finish();
    }
}

std::vector<ChangeInForce> Tuner::changes() {
    const std::lock_guard guard(mutex_);
    std::vector<ChangeInForce> inForce;
    std::set<std::string> covered; // Nodes that a later change of ours has written again.
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
        ChangeInForce change{entry->change, entry->before, asCommands(os_.platform(), entry->writes), ""};
        for (const Write& write : entry->writes) {
            if (write.value && covered.insert(write.node).second && change.overwritten.empty() &&
                overwritten(os_, write)) {
                const Strings daemons = runningDaemons(os_);
                change.overwritten = fmt::format(
                    "{} was overwritten with {} by {}", entry->change.knob, quote(os_.text(write.node)),
                    daemons.empty() ? "the kernel or another program" : "a daemon, probably " + join(daemons, " or "));
            }
        }
        inForce.insert(inForce.begin(), std::move(change));
    }
    return inForce;
}

} // namespace turboscope
