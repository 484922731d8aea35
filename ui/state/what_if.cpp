#include "state/what_if.h"

#include "experiment/run/what_if.h"
#include "machine/detect/detect.h"
#include "session/helper_client.h"
#include "state/qt_text.h"

namespace turboscope {
namespace {

QString busyNotice() {
    return WhatIf::tr("No setting can be changed while a check-up or an experiment runs.");
}

} // namespace

WhatIf::WhatIf(Session& session, LiveFeed& feed)
    : session_(session), feed_(feed), notice_(sentence(join(session.startNotes(), "; "))) {
    worker_.moveToThread(&thread_);
    thread_.start();
    connect(&feed, &Feed::changed, this, &WhatIf::followFeed);
    followFeed();
}

WhatIf::~WhatIf() {
    session_.cancelAuthentication();
    thread_.quit();
    thread_.wait();
}

QString WhatIf::titled(const QString& message) const {
    return qs(withTitles(knobs_, message.toStdString()));
}

void WhatIf::followFeed() {
    if (feed_.quiet()) {
        return; // The settings are the experiment's, and reading them would disturb it.
    }
    const Timeline& timeline = feed_.timeline();
    // Once for each loss, so that a refused password is not asked for again and again.
    const bool lost = session_.helperLost();
    const bool newlyLost = lost && !helperWasLost_;
    helperWasLost_ = lost;
    if (newlyLost) {
        notice_ = tr("The helper has ended unexpectedly.");
        feed_.reconfigure();
        if (changesWereLeft()) {
            authenticate();
        } else {
            refresh();
        }
    } else if (timeline.settings != seenSettings_ || timeline.machine != seenMachine_) {
        seenSettings_ = timeline.settings;
        seenMachine_ = timeline.machine;
        refresh();
    }
}

void WhatIf::set(const Change& change) {
    const Knob* knob = findKnob(knobs_, change.knob);
    const bool accepted = riskAccepted(change.knob); // Its warning has then been read.
    act(
        [this, change, accepted, machine = feed_.timeline().machine, knobs = knobs_,
         warning = knob != nullptr && !accepted ? knob->warning : ""](Control& control) {
            // A device's class is read afresh, since a network card may have come into use.
            Os& os = session_.os();
            for (const Knob& now : describeKnobs(os, *machine, SettingsReader(os).read(*machine), change.knob)) {
                checkMayTry(now, change, accepted);
            }
            const std::vector<ChangeInForce> before = control.changes();
            control.set(change);
            Strings notes = describeDroppedChanges(knobs, before, control.changes(), change.knob);
            if (!warning.empty()) {
                notes.push_back(warning);
            }
            return notes;
        },
        describeSetting(knobs_, change));
}

void WhatIf::acceptRisk(const std::string& knob, bool accepted) {
    if (accepted ? acceptedRisks_.insert(knob).second : acceptedRisks_.erase(knob) > 0) {
        Q_EMIT changed();
    }
}

void WhatIf::revert(const std::string& knob) {
    act(
        [knob, knobs = knobs_](Control& control) {
            const std::vector<ChangeInForce> before = control.changes();
            control.revert(knob);
            return describeDroppedChanges(knobs, before, control.changes(), knob);
        },
        describeUndo(knobs_, knob));
}

void WhatIf::revertAll() {
    if (!changes_.empty()) {
        revert("");
    }
}

QString WhatIf::carryOut(const Action& action, const std::string& mark) {
    feed_.beginOwnChange();
    try {
        const bool wasAuthenticated = authenticated();
        Strings notes = session_.authenticate(Prompt::Desktop);
        if (!wasAuthenticated) {
            feed_.reconfigure();
        }
        append(notes, action(*session_.control()));
        feed_.endOwnChange(mark);
        return sentence(join(notes, "; "));
    } catch (const std::exception& failure) {
        feed_.endOwnChange({});
        return sentence(failure.what()) +
               (session_.helperLost() && changesWereLeft()
                    ? tr(". Settings are still changed: unlock again, or run turboscope-cli restore.")
                    : ".");
    }
}

void WhatIf::act(const Action& action, const std::string& mark) {
    if (feed_.quiet()) {
        notice_ = busyNotice();
        Q_EMIT changed();
        return;
    }
    ++pending_;
    QMetaObject::invokeMethod(&worker_, [this, action, mark, machine = feed_.timeline().machine] {
        readKnobs(*machine, carryOut(action, mark));
    });
    Q_EMIT changed();
}

void WhatIf::refresh() {
    if (notice_ == busyNotice()) {
        notice_.clear();
    }
    QMetaObject::invokeMethod(&worker_, [this, machine = feed_.timeline().machine] { readKnobs(*machine, {}); });
    Q_EMIT changed();
}

/// Runs on the worker's thread. There is a `notice`, perhaps an empty one, if an action has just ended.
void WhatIf::readKnobs(const Machine& described, const std::optional<QString>& notice) {
    const Machine machine = withPresentTops(session_.os(), described);
    auto knobs = listKnobs(session_.os(), machine, SettingsReader(session_.os()).read(machine));
    std::vector<ChangeInForce> changes;
    try {
        if (authenticated()) {
            changes = session_.control()->changes();
        }
    } catch (const Error&) {
        // The helper has just gone, which followFeed() sees to.
    }
    allowRangesFound(knobs, changes);
    QMetaObject::invokeMethod(this, [this, notice, knobs, changes] {
        if (notice) {
            --pending_;
            notice_ = *notice;
        }
        knobs_ = knobs;
        changes_ = changes;
        Q_EMIT changed();
    });
}

} // namespace turboscope
