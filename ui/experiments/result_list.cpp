#include "experiments/result_list.h"

#include "experiment/plan/experiment_titles.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QApplication>
#include <QInputDialog>
#include <QLabel>
#include <QListWidget>
#include <QMessageBox>
#include <QPainter>
#include <QPushButton>
#include <QShortcut>
#include <QStyledItemDelegate>

#include <filesystem>

namespace turboscope {
namespace {

/// Draws an item's first line as its name, and the others smaller.
class ResultLines : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyleOptionViewItem background = option;
        initStyleOption(&background, index);
        const QStringList lines = std::exchange(background.text, {}).split(QChar::LineSeparator);
        QApplication::style()->drawControl(QStyle::CE_ItemViewItem, &background, painter, option.widget);
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        QRect area = option.rect.adjusted(padding, padding, -padding, 0);
        painter->save();
        for (const QString& line : lines) {
            const bool name = &line == &lines.front();
            const QColor unselected = name ? theme().text : theme().muted;
            painter->setFont(scaledFont(name ? 1 : 0.9, name));
            painter->setPen(selected ? option.palette.highlightedText().color() : unselected);
            painter->drawText(area, Qt::AlignTop,
                              painter->fontMetrics().elidedText(line, Qt::ElideRight, area.width()));
            area.setTop(area.top() + option.fontMetrics.height());
        }
        painter->restore();
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const auto lines = static_cast<int>(index.data().toString().count('\n')) + 1;
        return {0, lines * option.fontMetrics.height() + 2 * padding};
    }

private:
    static constexpr int padding = 5;
};

} // namespace

ResultList::ResultList()
    : list_(new QListWidget),
      rename_(makeButton(tr("Rename"), "renameResult", tr("Name this result in tables and charts (F2)."))),
      note_(makeButton(tr("Note"), "noteResult", tr("Add a remark that is shown with this result."))),
      delete_(makeButton(tr("Delete"), "deleteResult", tr("Delete the files of the selected results (Del)."))),
      resume_(makeButton(tr("Resume"), "resumeExperiment", tr("Do the runs that this result still lacks."))),
      openCheckups_(makeButton(tr("Open"), "openCheckups", tr("Show it in the Check-up tab (Enter)."))) {
    makePrimary(*openCheckups_);
    nameWidget(*list_, "results", tr("Earlier results"));
    list_->setFrameShape(QFrame::NoFrame);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->setItemDelegate(new ResultLines(list_));
    auto* hint = makeLabel(tr("Select several to compare them."), "muted", true);
    auto* buttons = makeRow(nullptr, {rename_, note_, delete_});
    makeColumn(this, {{list_, 1}, hint, buttons, resume_, openCheckups_}, {.margins = {0, 0, 0, 4}});
    setFixedWidth(std::max(12 * fontMetrics().height(), buttons->sizeHint().width()));
    connect(list_, &QListWidget::itemSelectionChanged, this, [this] {
        toMark_.clear();
        updateButtons();
        Q_EMIT selected();
    });
    connect(rename_, &QPushButton::clicked, this,
            [this] { editText(tr("Rename the result"), tr("Its name in tables and charts:"), &SavedResult::label); });
    connect(note_, &QPushButton::clicked, this,
            [this] { editText(tr("A note on the result"), tr("It is shown with the result:"), &SavedResult::note); });
    connect(delete_, &QPushButton::clicked, this, &ResultList::deleteSelected);
    connect(resume_, &QPushButton::clicked, this, &ResultList::resumeRequested);
    connect(openCheckups_, &QPushButton::clicked, this, &ResultList::checkupsRequested);
    connect(list_, &QListWidget::itemActivated, this, [this] {
        if (selectsCheckups()) {
            Q_EMIT checkupsRequested();
        }
    });
    for (const auto& [key, button] : {std::pair(Qt::Key_F2, rename_), {Qt::Key_Delete, delete_}}) {
        new QShortcut(key, list_, button, &QPushButton::click, Qt::WidgetShortcut);
    }
    updateButtons();
}

void ResultList::reload() {
    loading_.run([this] { return lister_.list(); }, std::bind_front(&ResultList::display, this),
                 std::bind_front(&ResultList::showCause, this));
}

void ResultList::reloadAndMark(const std::string& path) {
    const QSignalBlocker quiet(list_);
    list_->clearSelection();
    updateButtons();
    std::error_code gone;
    toMark_ = std::filesystem::canonical(path, gone).string();
    reload();
}

void ResultList::showCause(const QString& cause) {
    Q_EMIT failed(sentence(cause.toStdString()));
}

void ResultList::display(std::vector<SavedResult> results) {
    if (results == results_ && toMark_.empty()) {
        return;
    }
    const Strings before = toMark_.empty() ? selectedPaths() : Strings{std::exchange(toMark_, {})};
    const QSignalBlocker quiet(list_);
    list_->clear();
    results_ = std::move(results);
    for (const SavedResult& result : results_) {
        const std::string title = result.label.empty() ? experimentTitle(result.title) : result.title;
        QStringList lines{qs(title), qs(result.date), qs(printable(result.environment)), qs(printable(result.note))};
        lines.removeAll("");
        auto* item = new QListWidgetItem(lines.join('\n'), list_);
        item->setToolTip(plainTip(lines.join('\n') + '\n' + qs(printable(result.path))));
        item->setSelected(contains(before, result.path));
    }
    updateButtons();
}

std::vector<SavedResult> ResultList::selection() const {
    std::vector<SavedResult> chosen;
    for (int row = list_->count(); row-- > 0;) {
        if (list_->item(row)->isSelected()) {
            chosen.push_back(results_.at(row));
        }
    }
    return chosen;
}

Strings ResultList::selectedPaths() const {
    return mapped(selection(), &SavedResult::path);
}

bool ResultList::selectsCheckups() const {
    const std::vector<SavedResult> chosen = selection();
    return !chosen.empty() && std::ranges::all_of(chosen, &SavedResult::isCheckup);
}

void ResultList::updateButtons() {
    const std::size_t count = selection().size();
    rename_->setEnabled(count == 1);
    note_->setEnabled(count == 1);
    delete_->setEnabled(count > 0);
    resume_->setVisible(count == 1 && selection().front().unfinished);
    openCheckups_->setVisible(selectsCheckups());
}

void ResultList::editText(const QString& title, const QString& prompt, std::string SavedResult::*text) {
    SavedResult result = selection().front();
    bool accepted = false;
    result.*text = QInputDialog::getText(this, title, prompt, QLineEdit::Normal, qs(result.*text), &accepted)
                       .trimmed()
                       .toStdString();
    if (!accepted) {
        return;
    }
    const auto relabel = [this, result] {
        relabelResult(result.path, result.label, result.note);
        return lister_.list();
    };
    const auto showRelabelled = [this](std::vector<SavedResult> results) {
        setEnabled(true);
        loading_.cancel();
        display(std::move(results));
        Q_EMIT selected();
    };
    setEnabled(false); // Until then, another edit would start from the old label and note.
    relabelling_.run(relabel, showRelabelled, [this](const QString& cause) {
        setEnabled(true);
        showCause(cause);
    });
}

void ResultList::deleteSelected() {
    const Strings paths = selectedPaths();
    QMessageBox question(QMessageBox::Question, tr("Delete results"),
                         paths.size() == 1 ? tr("Delete the file %1?").arg(qs(printable(paths.front())))
                                           : tr("Delete the files of these %1 results?").arg(paths.size()),
                         QMessageBox::Yes | QMessageBox::Cancel, this);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::Cancel);
    if (question.exec() != QMessageBox::Yes) {
        return;
    }
    QString failure;
    for (const std::string& path : paths) {
        try {
            deleteResult(path);
        } catch (const Error& error) {
            failure = sentence(error.what());
        }
    }
    list_->clearSelection();
    reload();
    if (!failure.isEmpty()) {
        Q_EMIT failed(failure);
    }
}

} // namespace turboscope
