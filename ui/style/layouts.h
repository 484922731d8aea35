#pragma once

#include <QBoxLayout>

namespace turboscope {

/// A widget, an inner layout or empty room, with its share of the room that is left over.
struct BoxItem {
    BoxItem(QWidget* item, int share = 0) : widget(item), stretch(share) {}
    BoxItem(QLayout* item, int share = 0) : layout(item), stretch(share) {}
    BoxItem() = default;

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch = 0;
};
inline const BoxItem spareRoom;

/// The style chooses what is -1.
struct BoxGaps {
    QMargins margins;
    int spacing = -1;
};
inline constexpr QMargins dialogMargins(-1, -1, -1, -1);

/// Each makes the layout of `owner`, or with a null owner, one to put inside another.
QBoxLayout* makeRow(QWidget* owner, std::initializer_list<BoxItem> items, BoxGaps gaps = {});
QBoxLayout* makeColumn(QWidget* owner, std::initializer_list<BoxItem> items, BoxGaps gaps = {});

} // namespace turboscope
