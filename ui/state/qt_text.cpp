#include "state/qt_text.h"

namespace turboscope {

QString plainTip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString unbroken(QString text) {
    return text.replace(' ', QChar::Nbsp);
}

QString sentence(std::string_view text) {
    const QString whole = qs(text);
    return whole.left(1).toUpper() + whole.mid(1);
}

} // namespace turboscope
