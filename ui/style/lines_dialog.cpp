#include "style/lines_dialog.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace turboscope {

bool askToRunLines(QWidget* parent, const Strings& lines) {
    QDialog dialog(parent);
    dialog.setObjectName("linesDialog");
    dialog.setWindowTitle(QDialog::tr("Run the file's commands"));
    auto* text = new QPlainTextEdit(qs(join(lines, "\n\n")));
    text->setReadOnly(true);
    text->setTabChangesFocus(true);
    text->setWordWrapMode(QTextOption::WrapAnywhere);
    text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    text->setAccessibleName(QDialog::tr("The commands"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(makeButton(QDialog::tr("Run"), "runLines", {}), QDialogButtonBox::AcceptRole);
    buttons->button(QDialogButtonBox::Cancel)->setDefault(true);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* warning = makeLabel(QDialog::tr("These come from the file, and will run with your rights."), "", true);
    makeColumn(&dialog, {warning, {text, 1}, buttons}, {.margins = dialogMargins});
    resizeWithinScreen(dialog, {640, 320});
    return dialog.exec() == QDialog::Accepted;
}

} // namespace turboscope
