#pragma once

#include "explain/explain.h"

#include <QWidget>

namespace turboscope {

/// The distance from the busy clock to max turbo, with a coloured part for each cause.
class GapBar : public QWidget {
    Q_OBJECT
public:
    GapBar();
    void display(const Explanation& explanation);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<GapShare> shares_;
    double clockMhz_ = missing;
    double gapMhz_ = missing;
    double topMhz_ = missing;
    QString topName_;
    QString absence_; ///< Why there is no bar.
};

} // namespace turboscope
