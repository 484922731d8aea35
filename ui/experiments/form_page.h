#pragma once

#include "style/layouts.h"

#include <QScrollArea>

namespace turboscope {

/// Fills the page with a form that stands in its middle, and scrolls where it does not fit.
inline void centreFormOn(QWidget& page, QWidget* form) {
    auto* scroller = new QScrollArea;
    scroller->setWidget(form);
    scroller->setWidgetResizable(true);
    scroller->setAlignment(Qt::AlignHCenter);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setBackgroundRole(QPalette::Base);
    makeColumn(&page, {scroller}, {.margins = {0, 8, 0, 8}});
}

} // namespace turboscope
