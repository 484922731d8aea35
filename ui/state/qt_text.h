#pragma once

#include <QString>

#include <string_view>

namespace turboscope {

inline QString qs(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Qt guesses whether a tooltip is HTML. This one is, with the text escaped, which also makes it wrap.
inline QString plainTip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

/// With blanks at which a label does not wrap.
inline QString unbroken(QString text) {
    return text.replace(' ', QChar::Nbsp);
}

/// The first letter in upper case.
inline QString sentence(std::string_view text) {
    const QString whole = qs(text);
    return whole.left(1).toUpper() + whole.mid(1);
}

} // namespace turboscope
