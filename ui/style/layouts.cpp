#include "style/layouts.h"

namespace turboscope {
namespace {

QBoxLayout* fillBox(QBoxLayout* box, std::initializer_list<BoxItem> items, BoxGaps gaps) {
    box->setContentsMargins(gaps.margins);
    box->setSpacing(gaps.spacing);
    for (const BoxItem& item : items) {
        if (item.widget != nullptr) {
            box->addWidget(item.widget, item.stretch);
        } else if (item.layout != nullptr) {
            box->addLayout(item.layout, item.stretch);
        } else {
            box->addStretch();
        }
    }
    return box;
}

} // namespace

QBoxLayout* makeRow(QWidget* owner, std::initializer_list<BoxItem> items, BoxGaps gaps) {
    return fillBox(new QHBoxLayout(owner), items, gaps);
}

QBoxLayout* makeColumn(QWidget* owner, std::initializer_list<BoxItem> items, BoxGaps gaps) {
    return fillBox(new QVBoxLayout(owner), items, gaps);
}

} // namespace turboscope
