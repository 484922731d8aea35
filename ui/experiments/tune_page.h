#pragma once

#include "state/live_machine.h"
#include "style/card.h"

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QGridLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace turboscope {

/// Asks for a goal and the work, and starts a search for the best settings.
class TunePage : public Card {
    Q_OBJECT
public:
    explicit TunePage(const LiveMachine& live);
    /// Lists again the knobs that the machine offers.
    void refresh();
    [[nodiscard]] TuneRequest request() const;

Q_SIGNALS:
    void startRequested();

private:
    struct KnobRow {
        QCheckBox* box;
        QLineEdit* values; ///< Empty for the usual ones, which it then shows as a hint.
    };

    KnobRow addKnobRow(const Factor& factor, const Knob& knob);
    template <typename Field>
    Field* addField(const QString& label, const char* name, const QString& tip);
    void followFields();
    /// Why no search can start. Empty if one can.
    [[nodiscard]] QString obstacle() const;

    const LiveMachine& live_;
    QFormLayout* form_;
    QComboBox* goal_;
    QDoubleSpinBox* within_;
    QComboBox* workload_;
    QLineEdit* command_;
    QLineEdit* prepare_;
    QComboBox* cpus_;
    QDoubleSpinBox* budget_;
    QGridLayout* knobGrid_;
    std::vector<Factor> factors_;
    std::vector<KnobRow> knobRows_; ///< One for each factor.
    QLabel* status_;
    QPushButton* start_;
};

} // namespace turboscope
