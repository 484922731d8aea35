#pragma once

#include "state/feed.h"

#include <QThread>

namespace turboscope {

/// The window's changes to the settings. All that may wait, for a password or for the kernel, runs on one thread that
/// lasts as long as the window.
class WhatIf : public QObject {
    Q_OBJECT
public:
    WhatIf(Session& session, LiveFeed& feed);
    ~WhatIf() override;

    /// Each authenticates first, if need be. While an experiment runs, each is refused with a notice.
    void authenticate() {
        act([](Control&) { return Strings(); }, "");
    }
    void set(const Change& change);
    void revert(const std::string& knob);
    /// Does nothing, and asks for no password, if no change is in force.
    void revertAll();
    /// Until the user has accepted its risk, set() refuses a device's change that has one.
    void acceptRisk(const std::string& knob, bool accepted);
    [[nodiscard]] bool riskAccepted(const std::string& knob) const { return acceptedRisks_.contains(knob); }
    /// Reads the knobs and the changes again.
    void refresh();

    [[nodiscard]] bool authenticated() const { return session_.control() && !session_.helperLost(); }
    [[nodiscard]] bool working() const { return pending_ > 0; }
    [[nodiscard]] const std::vector<Knob>& knobs() const { return knobs_; }
    [[nodiscard]] const std::vector<ChangeInForce>& changes() const { return changes_; }
    /// What went wrong last, or what the user should know.
    [[nodiscard]] QString notice() const { return titled(notice_); }
    /// The message with the knobs under their titles, and not their keys.
    [[nodiscard]] QString titled(const QString& message) const;

Q_SIGNALS:
    void changed();

private:
    /// Returns what the user should be told.
    using Action = std::function<Strings(Control&)>;

    void act(const Action& action, const std::string& mark);
    void readKnobs(const Machine& described, const std::optional<QString>& notice);
    QString carryOut(const Action& action, const std::string& mark);
    void followFeed();

    Session& session_;
    LiveFeed& feed_;
    QThread thread_;
    QObject worker_;
    int pending_ = 0;
    SettingsPtr seenSettings_;
    MachinePtr seenMachine_;
    bool helperWasLost_ = false;
    std::vector<Knob> knobs_;
    std::vector<ChangeInForce> changes_;
    std::set<std::string> acceptedRisks_; ///< By knob.
    QString notice_;
};

} // namespace turboscope
