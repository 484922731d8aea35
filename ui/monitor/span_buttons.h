#pragma once

#include "state/view_state.h"

#include <QWidget>

namespace turboscope {

/// Two minutes, an hour and the day; for a file, all of it in place of the day.
class SpanButtons : public QWidget {
    Q_OBJECT
public:
    SpanButtons(ViewState& view, bool ofFile);
};

} // namespace turboscope
