#include "monitor/load_bar.h"

#include "base/quantities.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QFontDatabase>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

namespace turboscope {

LoadBar::LoadBar(RunningLoads& loads, const Feed& feed, ViewState& view)
    : loads_(loads), feed_(feed), view_(view), target_(makeLabel({}, "heading")), status_(new FittingLabel("muted")),
      buttons_(makeRow(nullptr, {target_}, {.spacing = 4})), duty_(new QSpinBox),
      stop_(makeButton(tr("Stop"), "stopLoad",
                       tr("Stop the loads on the selected cores, or all loads if none runs there."))),
      command_(new QLineEdit), output_(new QPlainTextEdit) {
    target_->setObjectName("loadTarget");
    target_->setMinimumWidth(target_->fontMetrics().horizontalAdvance(tr("Next load on CPUs 00-00")) + 4);
    for (const Workload& workload : workloads()) {
        const std::string name(workload.name);
        const QString detail = name == "vector" ? QString(" (%1)").arg(qs(vectorInstructions())) : QString();
        auto* button = makeButton(qs(workload.title), name.c_str(), qs(workload.description) + detail);
        connect(button, &QPushButton::clicked, this, [this, name] { startWorkload(name); });
        buttons_->addWidget(button);
    }
    duty_->setRange(1, 100);
    duty_->setValue(50);
    duty_->setSuffix(tr("% busy"));
    duty_->setAccessibleName(tr("Busy share of the on-and-off load"));
    duty_->setToolTip(plainTip(tr("The share of time that the on-and-off load works. Press its button to apply it.")));
    auto* showCommand =
        makeButton(tr("Command…"), "showCommand", tr("Run a command of your own on the selected cores."));
    showCommand->setCheckable(true);
    showCommand->setVisible(!feed.timeline().machine->simulated());
    status_->setObjectName("loadStatus");
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    for (QWidget* widget : std::initializer_list<QWidget*>{duty_, showCommand, stop_}) {
        buttons_->addWidget(widget);
    }
    buttons_->addWidget(status_, 1000);
    buttons_->addStretch(1);

    QWidget* commandBox = makeCommandBox();
    makeColumn(this, {buttons_, commandBox});
    commandBox->hide();
    connect(showCommand, &QPushButton::toggled, commandBox, [this, commandBox](bool on) {
        commandBox->setVisible(on);
        command_->setFocus();
    });
    connect(stop_, &QPushButton::clicked, this,
            [this] { loads_.stop(view_.cpus().overlaps(loads_.cpus()) ? view_.cpus() : CpuScope::all()); });
    connect(&loads, &RunningLoads::changed, this, &LoadBar::refresh);
    connect(&view, &ViewState::changed, this, &LoadBar::refresh);
    refresh();
}

QWidget* LoadBar::makeCommandBox() {
    nameWidget(*command_, "command", tr("Command"));
    command_->setPlaceholderText(tr("A shell command, such as make -j4; Enter runs it"));
    nameWidget(*output_, "commandOutput", tr("The command's output"));
    output_->setReadOnly(true);
    output_->setMaximumBlockCount(2000);
    output_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    output_->setFixedHeight(5 * fontMetrics().height() + 10);
    auto* box = new QWidget;
    makeColumn(box, {command_, output_});
    connect(command_, &QLineEdit::returnPressed, this, [this] {
        if (!command_->text().trimmed().isEmpty()) {
            output_->clear();
            start({.command = {"/bin/sh", "-c", command_->text().toStdString()}});
        }
    });
    connect(&loads_, &RunningLoads::output, this, [this](const QString& text) {
        constexpr int mostAtOnce = 8000; // A flood must not stall the window.
        if (output_->document()->characterCount() > 30 * mostAtOnce) {
            output_->clear();
        }
        output_->moveCursor(QTextCursor::End);
        output_->insertPlainText(text.right(mostAtOnce));
    });
    return box;
}

CpuSet LoadBar::targets() const {
    const CpuSet usable = feed_.timeline().machine->usable();
    const CpuSet both = view_.cpus().among(usable);
    return both.empty() ? view_.picked() : both; // Starting a load then says why none of them can be used.
}

void LoadBar::startWorkload(const std::string& name) {
    start({.workload = name, .duty = duty_->value() / 100.0});
}

void LoadBar::start(LoadSpec spec) {
    spec.cpus = targets();
    try {
        loads_.start(spec);
    } catch (const std::exception& failure) {
        showStatus({sentence(failure.what())});
    }
}

/// Beside the buttons where there is room, and else on a line of its own.
void LoadBar::showStatus(const QStringList& texts) {
    status_->setTexts(texts);
    // From what the buttons ask for, since where they stand depends on the answer.
    int room = width();
    for (int i = 0; i < buttons_->count(); ++i) {
        const QLayoutItem* item = buttons_->itemAt(i);
        room -= item->isEmpty() || item->widget() == status_ ? 0 : item->sizeHint().width() + buttons_->spacing();
    }
    const bool wasBelow = buttons_->indexOf(status_) < 0;
    // It returns only with room to spare, or a changing figure would move it back and forth.
    const bool below = status_->sizeHint().width() + (wasBelow ? 2 * fontMetrics().height() : 0) > room;
    if (below != wasBelow) {
        status_->setIndent(below ? 0 : 6);
        buttons_->removeWidget(status_);
        layout()->removeWidget(status_);
        if (below) {
            static_cast<QBoxLayout*>(layout())->insertWidget(1, status_);
        } else {
            buttons_->insertWidget(buttons_->count() - 1, status_, 1000);
        }
    }
}

void LoadBar::refresh() {
    constexpr qsizetype longestList = 14;
    const CpuSet cpus = targets();
    QString listed = view_.cpus().isAll() ? tr("all CPUs") : qs(describeScope(cpus));
    if (listed.size() > longestList) {
        listed = qs(countOf(cpus.size(), "CPU"));
    }
    // The label says where the buttons would start a load, and must not pass for where the running ones are.
    const bool runsElsewhere = !loads_.empty() && loads_.cpus() != cpus;
    target_->setText((runsElsewhere ? tr("Next load on %1") : tr("Test load on %1")).arg(listed));
    const Strings running = loads_.status();
    showStatus({qs(printable(join(running, " · "))), running.size() > 1 ? tr("%1 loads are running").arg(running.size())
                                                                        : qs(printable(join(running, "")))});
    status_->setToolTip(plainTip(qs(join(running, "\n"))));
    stop_->setEnabled(!loads_.empty());
}

} // namespace turboscope
