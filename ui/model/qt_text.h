#pragma once

#include <QString>

#include <string_view>

class QLabel;
class QPushButton;

namespace turboscope {

inline QString qs(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Qt guesses whether a tooltip is HTML. This one is, with the text escaped, which also makes it wrap.
QString plainTip(const QString& text);

/// A label that shows any text as it is. `role` is "title", "heading", "muted", "badge", "warning" or nothing.
QLabel* makeLabel(const QString& text = {}, const char* role = "", bool wraps = false);
QPushButton* makeButton(const QString& text, const char* objectName, const QString& tip);

/// The first letter in upper case.
QString sentence(std::string_view text);

} // namespace turboscope
