#pragma once

#include "explain/program/program_explanation.h"
#include "monitor/views/monitor_view.h"
#include "state/program_rows.h"

class QLabel;
class QPushButton;

namespace turboscope {

class PinButtons;
class PinStatus;
class ProgramFacts;
class ProgramList;

/// The busiest programs. Under them are the facts on the chosen one, else the pinned one or the busiest, and "Pin to".
class ProgramPanel : public QWidget {
    Q_OBJECT
public:
    explicit ProgramPanel(const ViewContext& context);

    void display();
    /// With a few rows of programs. It changes only with what there is to tell of a pin.
    [[nodiscard]] int wantedHeight() const;
    [[nodiscard]] bool tellsOfPin() const;

Q_SIGNALS:
    /// wantedHeight() has changed.
    void rearranged();
    void timingRequested(const turboscope::Plan& plan);

protected:
    bool event(QEvent* event) override;

private:
    void addLiveParts();
    [[nodiscard]] bool skipsThisSample();
    /// A copy, since the list takes other rows whenever its height changes.
    [[nodiscard]] std::optional<ProgramRow> rowToTellOf() const;
    [[nodiscard]] QStringList factsOn(const ProgramRow& row);
    /// Why the row has no buttons to pin it. Empty if it has.
    [[nodiscard]] QString whyNoPin(const ProgramRow& row) const;

    ViewContext context_;
    ProgramList* list_;
    QWidget* foot_;
    QLabel* hidden_;
    ProgramFacts* facts_;
    QLabel* noPin_;
    // These are null unless the machine is live.
    PinButtons* pinButtons_ = nullptr;
    PinStatus* pinStatus_ = nullptr;
    QLabel* notice_ = nullptr;
    QLabel* speedNote_ = nullptr;
    QPushButton* timeCommand_ = nullptr;

    ProgramRow toldOf_;
    /// Of a program that the verdict does not judge: what is known of it, and from when.
    std::optional<ProgramExplanation> explained_;
    double explainedAtS_ = missing;
    double newestSampleS_ = missing;
    double shownSampleS_ = missing; ///< Both are `missing` while a span is shown.
    int toldHeight_ = 0;
};

} // namespace turboscope
