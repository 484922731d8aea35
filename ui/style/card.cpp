#include "style/card.h"

#include "style/painting.h"

#include <QPainter>

namespace turboscope {

void Card::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
}

} // namespace turboscope
