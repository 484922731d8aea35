#include "monitor/command_box.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QFontDatabase>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace turboscope {

CommandBox::CommandBox(const ViewContext& context) {
    auto* command = new QLineEdit;
    auto* output = new QPlainTextEdit;
    nameWidget(*command, "command", tr("Command"));
    command->setPlaceholderText(
        tr("A shell command, such as make -j4. Enter runs it on the selected cores, or on all."));
    nameWidget(*output, "commandOutput", tr("The command's output"));
    output->setReadOnly(true);
    output->setMaximumBlockCount(2000);
    output->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    output->setFixedHeight(3 * fontMetrics().height() + 10);
    makeColumn(this, {command, output}, {.spacing = 4});
    setFocusProxy(command);
    connect(command, &QLineEdit::returnPressed, this, [context, command, output] {
        if (command->text().trimmed().isEmpty()) {
            return;
        }
        output->clear();
        const CpuSet picked = context.view.picked();
        try {
            context.live->loads.start({.command = {"/bin/sh", "-c", command->text().toStdString()},
                                       .cpus = picked.empty() ? context.feed.timeline().machine->usable() : picked});
        } catch (const std::exception& failure) {
            output->setPlainText(sentence(failure.what()));
        }
    });
    connect(&context.live->loads, &RunningLoads::output, this, [output](const QString& text) {
        constexpr int mostAtOnce = 8000; // A flood must not stall the window.
        if (output->document()->characterCount() > 30 * mostAtOnce) {
            output->clear();
        }
        output->moveCursor(QTextCursor::End);
        output->insertPlainText(text.right(mostAtOnce));
    });
}

} // namespace turboscope
