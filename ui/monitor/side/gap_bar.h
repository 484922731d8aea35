#pragma once

#include "explain/explain.h"

#include <QWidget>

namespace turboscope {

/// The distance from the busy clock to max turbo, with a coloured part for each cause. It hides while there is none.
class GapBar : public QWidget {
    Q_OBJECT
public:
    GapBar();
    void display(const Explanation& explanation);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<GapShare> shares_;
    QString from_;
    QString to_;
};

} // namespace turboscope
