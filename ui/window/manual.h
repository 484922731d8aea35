#pragma once

class QWidget;

namespace turboscope {

/// The manual, which is built into the program, so it is there without a network or an installed package.
void showManual(QWidget* parent);

} // namespace turboscope
