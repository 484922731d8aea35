#pragma once

#include "explain/span_figures.h"

#include <QWidget>

namespace turboscope {

/// The busy time at each turbo step, as bars.
class StepBars : public QWidget {
    Q_OBJECT
public:
    StepBars();
    void display(std::vector<StepShare> shares);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<StepShare> shares_;
};

} // namespace turboscope
