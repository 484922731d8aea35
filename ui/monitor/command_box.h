#pragma once

#include "monitor/views/monitor_view.h"

namespace turboscope {

/// Runs the user's own command on the selected cores, or on all, and shows its output.
class CommandBox : public QWidget {
    Q_OBJECT
public:
    explicit CommandBox(const ViewContext& context);
};

} // namespace turboscope
