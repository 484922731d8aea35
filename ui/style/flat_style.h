#pragma once

class QStyle;

namespace turboscope {

/// Set on a button, it is filled with the accent colour.
inline constexpr const char* primaryProperty = "primary";

/// Fusion, with flat buttons and tabs. A style sheet would do the same at several times the cost of each repaint.
QStyle* makeFlatStyle();

} // namespace turboscope
