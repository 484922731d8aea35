#pragma once

#include "base/text.h"

class QWidget;

namespace turboscope {

/// Shows a file's shell lines in full, and returns whether the user lets them run.
bool askToRunLines(QWidget* parent, const Strings& lines);

} // namespace turboscope
