#include "style/file_dialogs.h"

#include <QDateTime>
#include <QFileDialog>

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

} // namespace turboscope
