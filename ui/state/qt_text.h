#pragma once

#include <QString>

#include <string_view>

namespace turboscope {

inline QString qs(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Qt guesses whether a tooltip is HTML. This one is, with the text escaped, which also makes it wrap.
QString plainTip(const QString& text);

/// With blanks at which a label does not wrap.
QString unbroken(QString text);

/// The first letter in upper case.
QString sentence(std::string_view text);

} // namespace turboscope
