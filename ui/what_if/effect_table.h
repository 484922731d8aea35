#pragma once

#include "experiment/run/change_effect.h"

#include <QWidget>

class QGridLayout;

namespace turboscope {

/// Figures before and after a change, side by side. It hides itself while it has none.
class EffectTable : public QWidget {
    Q_OBJECT
public:
    EffectTable();
    void display(const std::vector<BeforeAndAfter>& rows);

private:
    void setRow(int row, const BeforeAndAfter& cells, bool shown);

    QGridLayout* grid_;
};

} // namespace turboscope
