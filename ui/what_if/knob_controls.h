#pragma once

#include "knobs/knobs.h"

#include <QWidget>

class QBoxLayout;
class QFormLayout;
class QLabel;
class QToolButton;

namespace turboscope {

/// A row for each knob. Those that few people change are folded away, with the reasons why others cannot be used.
class KnobControls : public QWidget {
    Q_OBJECT
public:
    /// The controls are made later than the rest of the window, and take their place in the tab order after this
    /// widget.
    explicit KnobControls(QWidget* tabStopBefore);
    void display(const std::vector<Knob>& knobs);
    /// Puts a widget on the line that folds and unfolds.
    void addBesideFold(QWidget* widget);

Q_SIGNALS:
    void edited(const turboscope::Knob& knob, const std::string& value);

private:
    void rebuild(const std::vector<Knob>& knobs);
    QWidget* makeControl(const Knob& knob);

    QWidget* tabStopBefore_;
    QFormLayout* usual_;
    QToolButton* fold_;
    QBoxLayout* foldRow_;
    QFormLayout* rare_;
    QLabel* obstacles_;
    std::string shape_; ///< What the controls were built for.
    std::map<std::string, QWidget*> controls_;
};

} // namespace turboscope
