#include "style/dialogs.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"
#include <QDateTime>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace turboscope {

std::string askWhereToSave(QWidget* parent, const QString& title, const QString& stem, const QStringList& endings) {
    QFileDialog dialog(parent, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    QStringList filters;
    for (const QString& ending : endings) {
        filters << QString("%1 (*.%2)").arg(ending.toUpper(), ending);
    }
    dialog.setNameFilters(filters);
    // The dialog adds the file extension itself, so that its overwrite prompt checks the real name.
    dialog.setDefaultSuffix(endings.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected,
                     [&](const QString& filter) { dialog.setDefaultSuffix(endings.value(filters.indexOf(filter))); });
    dialog.selectFile(stem);
    return dialog.exec() == QDialog::Accepted ? QFile::encodeName(dialog.selectedFiles().value(0)).toStdString() : "";
}

std::string askWhatToOpen(QWidget* parent, const QString& title, const QString& filter) {
    return QFile::encodeName(QFileDialog::getOpenFileName(parent, title, {}, filter)).toStdString();
}

QString datedName() {
    return QDateTime::currentDateTime().toString("'turboscope'-yyyy-MM-dd-HHmmss");
}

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
