#pragma once

#include "knobs/knobs.h"

#include <QWidget>

class QFormLayout;

namespace turboscope {

/// A control for each knob. One that cannot be used is disabled.
class KnobControls : public QWidget {
    Q_OBJECT
public:
    /// The controls are made later than the rest of the window, and take their place in the tab order after this
    /// widget.
    explicit KnobControls(QWidget* tabStopBefore);
    void display(const std::vector<Knob>& knobs);
    /// The knobs that cannot be used, with their reasons, as HTML.
    static QString obstacles(const std::vector<Knob>& knobs);

Q_SIGNALS:
    void edited(const turboscope::Knob& knob, const std::string& value);

private:
    void rebuild(const std::vector<Knob>& knobs);
    QWidget* makeControl(const Knob& knob);

    QWidget* tabStopBefore_;
    QFormLayout* form_;
    std::string shape_; ///< What the controls were built for.
    std::map<std::string, QWidget*> controls_;
};

} // namespace turboscope
