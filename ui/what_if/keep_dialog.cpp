#include "what_if/keep_dialog.h"

#include "knobs/persist/persist.h"
#include "knobs/registry.h"
#include "state/qt_text.h"
#include "style/dialogs.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QFileInfo>
#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace turboscope {

KeepDialog::KeepDialog(const LiveMachine& live, std::vector<Change> changes, QWidget* parent)
    : QDialog(parent), live_(live), changes_(std::move(changes)), format_(new QComboBox), text_(new QPlainTextEdit),
      warning_(makeLabel({}, "warning", true)), copy_(makeButton(tr("Copy"), "copyKept", {})),
      save_(makeButton(tr("Save…"), "saveKept", tr("Save it anywhere, and then move it to its place as root."))) {
    setWindowTitle(tr("Keep these settings"));
    setAttribute(Qt::WA_DeleteOnClose);
    const std::map<KeepFormat, QString> titles{{KeepFormat::Tmpfiles, tr("A tmpfiles.d file")},
                                               {KeepFormat::Systemd, tr("A systemd unit")},
                                               {KeepFormat::Tuned, tr("A tuned profile")},
                                               {KeepFormat::Tlp, tr("A TLP drop-in")},
                                               {KeepFormat::Sysctl, tr("Lines for sysctl.conf")},
                                               {KeepFormat::Shell, tr("Shell commands")},
                                               {KeepFormat::Udev, tr("udev rules")}};
    for (const KeepFormat format : keepFormatsOf(live.feed.timeline().machine->platform)) {
        format_->addItem(titles.at(format), static_cast<int>(format));
    }
    const bool ofDevice = std::ranges::any_of(changes_, [](const Change& change) {
        const KnobDefinition* definition = findDefinition(change.knob);
        return definition != nullptr && definition->gate;
    });
    if (ofDevice) { // Its rules find a device again whatever number that gets at the next boot.
        format_->setCurrentIndex(std::max(format_->findData(static_cast<int>(KeepFormat::Udev)), 0));
    }
    nameWidget(*format_, "keepFormat", tr("Kind of file"));
    nameWidget(*text_, "keptText", tr("The file"));
    text_->setReadOnly(true);
    text_->setTabChangesFocus(true);
    text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    warning_->setObjectName("keepWarning");
    auto* note = makeLabel(tr("Turboscope installs nothing. The comments say where the file belongs."), "muted", true);
    auto* closeButton = makeButton(tr("Close"), "closeKept", {});
    connect(closeButton, &QPushButton::clicked, this, &QDialog::close);
    auto* top = makeRow(nullptr, {format_, {note, 1}, copy_, save_, closeButton});
    makeColumn(this, {top, warning_, {text_, 1}}, {.margins = dialogMargins});
    resizeWithinScreen(*this, {900, 400});
    connect(format_, &QComboBox::currentIndexChanged, this, &KeepDialog::makeFile);
    connect(copy_, &QPushButton::clicked, this, [this] { QApplication::clipboard()->setText(text_->toPlainText()); });
    connect(save_, &QPushButton::clicked, this, &KeepDialog::save);
    makeFile();
}

void KeepDialog::makeFile() {
    showFile({}, {});
    background_.run(
        [&session = live_.session, changes = changes_, inForce = live_.whatIf.changes(),
         format = static_cast<KeepFormat>(format_->currentData().toInt())] {
            const MachinePtr machine = session.describe();
            return keepSettings(session.os(), *machine, readSettings(session.os(), *machine), changes, format, inForce);
        },
        [this](const PersistentSettings& file) {
            path_ = file.path;
            showFile(file.text, file.warnings);
        },
        [this](const QString& refusal) { showFile({}, {refusal.toStdString()}); });
}

void KeepDialog::showFile(const std::string& text, const Strings& warnings) {
    text_->setPlainText(qs(text));
    warning_->setText(live_.whatIf.titled(qs(join(warnings, ". "))) + '.');
    warning_->setVisible(!warnings.empty());
    copy_->setEnabled(!text.empty());
    save_->setEnabled(!text.empty());
}

void KeepDialog::save() {
    const QFileInfo place(path_.empty() ? "turboscope.sh" : qs(path_));
    try {
        if (const std::string path =
                askWhereToSave(this, tr("Save the settings"), place.completeBaseName(), {place.suffix()});
            !path.empty()) {
            replaceFile(path, text_->toPlainText().toStdString());
        }
    } catch (const Error& failure) {
        warning_->setText(sentence(failure.what()) + '.');
        warning_->show();
    }
}

} // namespace turboscope
