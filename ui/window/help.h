#pragma once

class QWidget;

namespace turboscope {

/// What the figures mean, and the keys.
void showHelp(QWidget* parent);

} // namespace turboscope
