#pragma once

#include "experiment/run/change_effect.h"

#include <QWidget>

class QGridLayout;
class QLabel;

namespace turboscope {

/// Figures before and after a change, side by side, between a title and a remark. It is hidden while it has none.
class EffectTable : public QWidget {
public:
    /// `name` is that of the grid. The labels have "Title" and "Remark" after it.
    EffectTable(const QString& name, const BeforeAndAfter& header, int columnGap = 8);
    void display(const QString& title, const std::vector<BeforeAndAfter>& rows, const QString& remark);

private:
    void setRow(int row, const BeforeAndAfter& cells, bool shown);

    QLabel* title_;
    QGridLayout* grid_;
    QLabel* remark_;
};

} // namespace turboscope
