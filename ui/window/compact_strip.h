#pragma once

#include "explain/explain.h"

#include <QWidget>

class QLabel;

namespace turboscope {

class HeadlineFigures;

/// The whole of the compact window: the headline figures and the cause.
class CompactStrip : public QWidget {
    Q_OBJECT
public:
    CompactStrip();
    void display(const Timeline& timeline, double ratedMhz, bool live);

Q_SIGNALS:
    void fullWindowRequested();

private:
    SteadyExplanation explanation_;
    HeadlineFigures* headline_;
    QLabel* cause_;
};

} // namespace turboscope
