#pragma once

#include "explain/explain.h"

#include <QWidget>

class QLineEdit;

namespace turboscope {

class GapBar;
class SectionView;

/// The gap as a bar split by cause; what was found, ruled out and not checked; and a field for the rated clock.
class ExplanationDetails : public QWidget {
    Q_OBJECT
public:
    ExplanationDetails();
    void display(const Explanation& explanation, double ratedMhz);

Q_SIGNALS:
    /// `missing` if the field was cleared.
    void ratedClockEntered(double mhz);

private:
    GapBar* bar_;
    SectionView* text_;
    QLineEdit* rated_;
};

} // namespace turboscope
