#include "what_if/effect_table.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QGridLayout>
#include <QLabel>

namespace turboscope {

EffectTable::EffectTable() : grid_(new QGridLayout) {
    setAccessibleName(tr("Before and after the last change"));
    setFont(scaledFont(0.9));
    grid_->setObjectName("effect");
    grid_->setHorizontalSpacing(8);
    grid_->setVerticalSpacing(1);
    grid_->setColumnStretch(0, 1);
    makeColumn(this, {grid_, makeLabel("A rough look. Benchmark it to be sure.", "muted", true)}, {.spacing = 2});
    setRow(0, {"Last change", "before", "after", ""}, true);
}

void EffectTable::setRow(int row, const BeforeAndAfter& cells, bool shown) {
    int column = 0;
    for (const std::string& text : {cells.name, cells.before, cells.after, cells.change}) {
        if (grid_->itemAtPosition(row, column) == nullptr) {
            QLabel* label = makeLabel({}, row == 0 ? "muted" : "", column == 0);
            label->setAlignment(Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
            grid_->addWidget(label, row, column);
        }
        auto* label = qobject_cast<QLabel*>(grid_->itemAtPosition(row, column++)->widget());
        label->setText(qs(text));
        label->setVisible(shown);
    }
}

void EffectTable::display(const std::vector<BeforeAndAfter>& rows) {
    for (std::size_t i = 0; i < std::max<std::size_t>(rows.size(), grid_->rowCount() - 1); ++i) {
        setRow(static_cast<int>(i) + 1, i < rows.size() ? rows[i] : BeforeAndAfter(), i < rows.size());
    }
    setVisible(!rows.empty());
}

} // namespace turboscope
