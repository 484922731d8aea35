#include "what_if/effect_table.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QGridLayout>

namespace turboscope {

EffectTable::EffectTable(const QString& name, const BeforeAndAfter& header, int columnGap)
    : title_(makeLabel({}, "heading", true)), grid_(new QGridLayout), remark_(makeLabel({}, "muted", true)) {
    setFont(scaledFont(0.9));
    title_->setObjectName(name + "Title");
    title_->setMinimumWidth(1);
    remark_->setObjectName(name + "Remark");
    grid_->setObjectName(name);
    grid_->setHorizontalSpacing(columnGap);
    grid_->setVerticalSpacing(0);
    grid_->setColumnStretch(0, 1);
    makeColumn(this, {title_, grid_, remark_}, {.spacing = 0});
    setRow(0, header, true);
    hide();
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
        label->setVisible(shown && !text.empty());
    }
}

void EffectTable::display(const QString& title, const std::vector<BeforeAndAfter>& rows, const QString& remark) {
    title_->setText(title);
    title_->setVisible(!title.isEmpty());
    remark_->setText(remark);
    remark_->setVisible(!remark.isEmpty());
    setAccessibleName(title);
    for (std::size_t i = 0; i < std::max<std::size_t>(rows.size(), grid_->rowCount() - 1); ++i) {
        setRow(static_cast<int>(i) + 1, i < rows.size() ? rows[i] : BeforeAndAfter(), i < rows.size());
    }
    setVisible(!rows.empty());
}

} // namespace turboscope
