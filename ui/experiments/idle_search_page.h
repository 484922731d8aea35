#pragma once

#include "experiment/idle/idle_search.h"
#include "state/background.h"
#include "state/live_machine.h"
#include "style/card.h"

class QBoxLayout;
class QCheckBox;
class QLabel;
class QPushButton;

namespace turboscope {

/// Lists what may keep the machine awake, lets the user tick what to try, and starts the search for deeper sleep.
class IdleSearchPage : public Card {
    Q_OBJECT
public:
    explicit IdleSearchPage(LiveMachine& live);
    /// Looks at the devices again, off the window's thread.
    void refresh();
    /// The search with the candidates that are ticked here allowed, and no others.
    [[nodiscard]] IdleSearch withTicks(IdleSearch search) const;

Q_SIGNALS:
    void startRequested();

private:
    void display(IdleSearch search);
    void listCandidates();
    void addGroup(QBoxLayout& list, TrialClass trial, const QString& heading);
    QCheckBox* makeTick(const IdleCandidate& candidate);
    [[nodiscard]] bool isTicked(const IdleCandidate& candidate) const;
    void followTicks();
    /// Why it cannot start. Empty if it can.
    [[nodiscard]] QString obstacle() const;

    LiveMachine& live_;
    IdleSearch planned_; ///< It has no machine until the devices have been looked at.
    QString failure_;
    std::set<std::string> unticked_;          ///< The knobs of safe changes. WhatIf holds the ticks of the others.
    std::map<std::size_t, QCheckBox*> ticks_; ///< By candidate.
    QBoxLayout* listPlace_;
    QWidget* list_ = nullptr;
    QLabel* status_;
    QPushButton* start_;
    Background looking_;
};

} // namespace turboscope
