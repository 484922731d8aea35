#pragma once

#include "base/table.h"

#include <QColor>
#include <QWidget>

#include <vector>

namespace turboscope {

/// A table of plain text, with a bar in each row between its words and its figures.
class BarTable : public QWidget {
    Q_OBJECT
public:
    struct Bar {
        double fraction = 0;
        QColor colour;
        QString detail; ///< For the tooltip.
    };

    explicit BarTable(const QString& name);
    /// There is a bar for each row.
    void display(Table table, std::vector<Bar> bars);
    [[nodiscard]] int heightForRows(std::size_t rows) const;
    [[nodiscard]] std::size_t rowsThatFit(int height) const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] int pitch() const;
    [[nodiscard]] std::vector<int> columnWidths() const;

    Table table_;
    std::vector<Bar> bars_;
};

} // namespace turboscope
