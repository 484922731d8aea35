#include "model/what_if.h"

#include "model/qt_text.h"

namespace turboscope {

WhatIf::WhatIf(Session& session, LiveFeed& feed)
    : session_(session), feed_(feed), notice_(sentence(join(session.startNotes(), "; "))) {
    worker_.moveToThread(&thread_);
    thread_.start();
    connect(&feed, &Feed::changed, this, &WhatIf::followFeed);
    followFeed();
}

WhatIf::~WhatIf() {
    session_.cancelUnlock();
    thread_.quit();
    thread_.wait();
}

void WhatIf::followFeed() {
    const Timeline& timeline = feed_.timeline();
    // Once for each loss, so that a refused password is not asked for again and again.
    if (const bool lost = session_.helperLost(); lost != std::exchange(lossHandled_, lost) && lost) {
        notice_ = tr("The helper has ended unexpectedly.");
        feed_.reconfigure();
        changesWereLeft() ? unlock() : refresh();
    } else if (timeline.settings != seenSettings_ || timeline.machine != seenMachine_) {
        seenSettings_ = timeline.settings;
        seenMachine_ = timeline.machine;
        refresh();
    }
}

void WhatIf::set(const Change& change) {
    act([change](Control& control) { control.set(change); }, describeChange(change));
}

void WhatIf::revert(const std::string& knob) {
    act([knob](Control& control) { control.revert(knob); }, "revert " + (knob.empty() ? "all" : knob));
}

QString WhatIf::carryOut(const std::function<void(Control&)>& action, const std::string& mark) {
    try {
        const bool wasUnlocked = unlocked();
        const Strings notes = session_.unlock(Prompt::Desktop);
        if (!wasUnlocked) {
            feed_.reconfigure();
        }
        action(*session_.control());
        feed_.settingsChanged(mark);
        return sentence(join(notes, "; "));
    } catch (const std::exception& failure) {
        return sentence(failure.what()) +
               (session_.helperLost() && changesWereLeft()
                    ? tr(". Settings are still changed: unlock, or run turboscope-cli restore.")
                    : ".");
    }
}

void WhatIf::act(const std::function<void(Control&)>& action, const std::string& mark) {
    pending_ += action ? 1 : 0;
    QMetaObject::invokeMethod(&worker_, [this, action, mark, machine = feed_.timeline().machine] {
        const QString notice = action ? carryOut(action, mark) : QString();
        const auto knobs = listKnobs(session_.os(), *machine, SettingsReader(session_.os()).read(*machine));
        std::vector<ChangeInForce> changes;
        try {
            changes = unlocked() ? session_.control()->changes() : changes;
        } catch (const Error&) {
            changes.clear(); // The helper has just gone, which followFeed() sees to.
        }
        QMetaObject::invokeMethod(this, [this, notice, knobs, changes, acted = static_cast<bool>(action)] {
            pending_ -= acted ? 1 : 0;
            notice_ = acted ? notice : notice_;
            knobs_ = knobs;
            changes_ = changes;
            Q_EMIT changed();
        });
    });
    Q_EMIT changed();
}

} // namespace turboscope
