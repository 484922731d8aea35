#include "monitor/programs/program_list.h"

#include "monitor/monitor_model.h"
#include "state/qt_text.h"
#include "style/painting.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace turboscope {
namespace {

constexpr double listInset = 9;
constexpr double shortestBar = 44;

const char* const clockIsEstimate =
    "A program's clock is an estimate: the mean clock of the CPUs that it ran on, weighted by its time on each.";

QString whyNoPrograms(const ViewContext& context) {
    const Timeline& timeline = context.feed.timeline();
    const auto samples = timeline.history.all();
    if (timeline.machine->pasted) {
        return ProgramList::tr("Another tool's output names no programs. Run turboscope-cli programs on that machine.");
    }
    if (context.model->hasOnlySettings()) {
        return ProgramList::tr("This holds a machine's settings, but not its programs. Run turboscope-cli programs "
                               "on that machine.");
    }
    if (context.feed.isLive() && samples.empty()) {
        return ProgramList::tr("The programs come with the first sample.");
    }
    if (context.live != nullptr ||
        std::ranges::any_of(samples, [](const SamplePtr& sample) { return sample->programs != nullptr; })) {
        return ProgramList::tr("No programs were recorded for this time.");
    }
    return context.feed.isLive()
               ? ProgramList::tr("That machine sends no programs. Its turboscope-cli may be of an earlier release.")
               : ProgramList::tr("This file holds no programs. Logs of other tools have none, nor have results or "
                                 "the recordings of earlier releases.");
}

} // namespace

class ProgramList::Model : public QAbstractListModel {
public:
    explicit Model(ProgramList& list) : QAbstractListModel(&list), list_(list) {}

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count_; }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const auto row = static_cast<std::size_t>(index.row());
        if (row >= list_.rows_.size()) {
            return {};
        }
        if (role == Qt::ToolTipRole) {
            const bool clocked = known(list_.rows_[row].time.busyMhz());
            return plainTip(list_.describe(row) + (clocked ? '\n' + tr(clockIsEstimate) : QString()));
        }
        return role == Qt::DisplayRole || role == Qt::AccessibleTextRole ? list_.describe(row) : QVariant();
    }

    /// Without a reset, so that the scrolling stays.
    void resize(int count) {
        if (count > count_) {
            beginInsertRows({}, count_, count - 1);
            count_ = count;
            endInsertRows();
        } else if (count < count_) {
            beginRemoveRows({}, count, count_ - 1);
            count_ = count;
            endRemoveRows();
        }
    }

private:
    ProgramList& list_;
    int count_ = 0;
};

class ProgramList::RowPainter : public QStyledItemDelegate {
public:
    explicit RowPainter(ProgramList& list) : QStyledItemDelegate(&list), list_(list) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {1, list_.pitch()};
    }
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        list_.paintRow(*painter, option.rect, index.row(), option.state.testFlag(QStyle::State_MouseOver));
    }

private:
    ProgramList& list_;
};

class ProgramList::Header : public QWidget {
public:
    explicit Header(ProgramList& list) : QWidget(&list), list_(list) {
        setToolTip(plainTip(tr("CPU is in percent of one CPU.") + ' ' + tr(clockIsEstimate) + ' ' +
                            tr("A pale bar is not sure, as it rests on few looks at the program. Choose the program, "
                               "and it is looked at ten times a second.")));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        list_.paintHeader(painter, rect());
    }

private:
    ProgramList& list_;
};

ProgramList::ProgramList(const ViewContext& context, ProgramDetail detail)
    : context_(context), detail_(detail), model_(new Model(*this)), header_(new Header(*this)) {
    nameWidget(*this, detail == ProgramDetail::All ? "programTable" : "programs", tr("Programs"));
    setModel(model_);
    setItemDelegate(new RowPainter(*this));
    setUniformItemSizes(true);
    setSelectionMode(NoSelection);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(detail == ProgramDetail::All ? Qt::ScrollBarAsNeeded : Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setViewportMargins(0, heightForRows(0), 0, 0);
    setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_Hover);
}

int ProgramList::heightForRows(int count) const {
    return fontMetrics().height() + count * pitch();
}

std::vector<ProgramId> ProgramList::wantedPrograms() const {
    std::vector<ProgramId> wanted = context_.view.chosenPrograms();
    if (const auto pinned = context_.model->pinnedProgram()) {
        wanted.push_back(*pinned);
    }
    return wanted;
}

ProgramRows ProgramList::freshRows() const {
    const MonitorModel& model = *context_.model;
    const Programs* programs = model.programs();
    if (programs == nullptr) {
        return {};
    }
    std::vector<ProgramId> apart;
    for (const auto& program : {model.chosenProgram(), model.pinnedProgram()}) {
        if (program) {
            apart.push_back(*program);
        }
    }
    ProgramRows rows = detail_ == ProgramDetail::All ? rowsOfProcesses(*programs) : foldedRows(*programs, apart);
    // The judged program may need longer for its shares to be sure, and its row must agree with the verdict.
    if (const ProgramExplanation* judged = model.judgedProgram()) {
        if (ProgramRow* row = findBy(rows, &ProgramRow::ids, std::vector{judged->use.id})) {
            row->time = judged->use.all;
        }
    }
    if (!context_.feed.hidesTasks()) { // Or the earlier rows would bring their names back.
        if (!stillUntil_.hasExpired() && parentWidget()->underMouse()) {
            rows = inSameOrder(std::move(rows), rows_);
        } else if (model.showsPresent()) {
            rows = inSteadyOrder(std::move(rows), rows_);
        }
        // The chosen row stays after its program has ended, so that the choice can be taken back.
        const auto chosen = [this](const ProgramRow& row) { return isChosen(row); };
        if (const auto old = std::ranges::find_if(rows_, chosen);
            old != rows_.end() && std::ranges::none_of(rows, chosen)) {
            rows.push_back({old->ids, old->name, old->threads});
        }
    }
    constexpr int mostRows = 500;
    const int fitting = detail_ == ProgramDetail::All ? mostRows : std::max(viewport()->height() / pitch() - 1, 1);
    return withOther(std::move(rows), *programs, fitting, wantedPrograms());
}

void ProgramList::display() {
    if (const MachinePtr& machine = context_.feed.timeline().machine; machine != machine_) {
        machine_ = machine;
        bars_ = ShareBars(*machine);
        widths_.clear();
        header_->update();
    }
    rows_ = freshRows();
    table_ = programRowsTable(rows_, groups(), detail_);
    model_->resize(static_cast<int>(rows_.size()));
    header_->setVisible(!rows_.empty());
    setAccessibleDescription(rows_.empty() ? whyNoPrograms(context_) : QString());
    layOutColumns();
    viewport()->update();
}

void ProgramList::layOutColumns() {
    constexpr double gap = 11;
    const TextPen plain(font());
    const TextPen small(smallFont());
    const std::size_t columns = table_.header.size();
    widths_.resize(columns);
    for (std::size_t column = 1; column < columns; ++column) {
        const auto longest = std::ranges::max_element(table_.rows, {}, [&](auto& row) { return row[column].size(); });
        widths_[column] = std::max({widths_[column], gap + small.width(qs(table_.header[column])),
                                    longest == table_.rows.end() ? 0 : gap + plain.width(qs((*longest)[column]))});
    }
    // The kernel keeps 15 bytes of a name. What that leaves goes to the bars, and in a wide table to every column.
    widths_[0] = std::max(widths_[0], plain.width("kwin_wayland ×"));
    for (const Strings& row : table_.rows) {
        widths_[0] = std::max(widths_[0], row[0].size() > 10 ? plain.width(qs(row[0])) + 2 : 0);
    }
    const double spare = viewport()->width() - 2 * listInset - totalOf(widths_, std::identity()) - gap;
    const double barWidth = std::max(std::min(spare, std::max(104.0, spare * 0.45)), shortestBar);
    const bool withBars = detail_ != ProgramDetail::All || spare >= shortestBar;
    const double rest = withBars ? spare - barWidth : spare + gap;
    std::vector<double> edges;
    for (std::size_t column = 0; column < columns; ++column) {
        const double share = rest > 0 ? rest / static_cast<double>(columns + 1) : 0;
        edges.push_back((column == 0 ? listInset + std::min(rest, 0.0) : edges.back()) + widths_[column] + share);
    }
    edges.push_back(withBars ? viewport()->width() - listInset - std::round(barWidth) : missing);
    if (!std::ranges::equal(edges, edges_)) {
        edges_ = std::move(edges);
        header_->update();
    }
}

bool ProgramList::isChosen(const ProgramRow& row) const {
    return row.holdsAny(context_.view.chosenPrograms());
}

QString ProgramList::describe(std::size_t row) const {
    const ProgramRow& program = rows_[row];
    const Strings figures = programRowsTable({program}, {}, ProgramDetail::Figures).rows.front();
    if (program.ids.empty()) {
        return tr("other, %1 of a CPU: programs that are not listed or were too short-lived to be seen, and "
                  "interrupts.")
            .arg(qs(figures[1]));
    }
    if (!known(program.cpuPct)) {
        return tr("%1 has ended, or is no longer among the busiest.").arg(qs(program.label()));
    }
    Strings parts{program.label(), figures[1] + " of a CPU", known(program.time.busyMhz()) ? figures[2] + " GHz" : "",
                  describeWhereItRan(program.time, groups())};
    std::erase(parts, "");
    return qs(join(parts, ", ")) + '.';
}

void ProgramList::paintHeader(QPainter& painter, const QRect& area) const {
    const TextPen pen(smallFont());
    const double y = QRectF(area).center().y();
    if (detail_ == ProgramDetail::All) {
        pen.write(painter, {listInset, y}, qs(table_.header.front()), theme().muted);
    }
    for (std::size_t column = 1; column < table_.header.size(); ++column) {
        pen.write(painter, {edges_[column], y}, qs(table_.header[column]), theme().muted, Qt::AlignRight);
    }
    if (known(edges_.back())) {
        bars_.paintLegend(painter, {QPointF(edges_.back(), 0), QPointF(area.width() - listInset, area.height())});
    }
}

void ProgramList::paintRow(QPainter& painter, const QRect& area, std::size_t row, bool hovered) const {
    const ProgramRow& program = rows_.at(row);
    const QRectF box = area;
    const bool chosen = isChosen(program);
    // While none is chosen, the panel tells of the pinned program, or else of the first.
    const std::vector<ProgramId> wanted = wantedPrograms();
    const bool toldOf = detail_ != ProgramDetail::All && context_.view.chosenPrograms().empty() &&
                        (wanted.empty() ? row == 0 : program.holdsAny(wanted));
    if (!program.ids.empty() && (chosen || toldOf || hovered)) {
        paintRounded(painter, box.adjusted(0, 1, 0, 0),
                     chosen ? mix(theme().surface, theme().accent, 0.24) : mix(theme().surface, theme().raised, 0.7),
                     6);
    }
    const double y = box.center().y() + 0.5;
    const QColor& ink = program.ids.empty() || !known(program.cpuPct) ? theme().muted : theme().text;
    const TextPen plain(font());
    const Strings& cells = table_.rows[row];
    const QString name = qs(cells[0]);
    const double room = edges_[0] - listInset;
    if (const bool strong = !program.ids.empty() && (chosen || toldOf);
        strong && TextPen(scaledFont(1, true)).width(name) <= room) {
        TextPen(scaledFont(1, true)).write(painter, {listInset, y}, name, ink);
    } else {
        plain.write(painter, {listInset, y}, plain.shortened(name, room), ink);
    }
    for (std::size_t column = 1; column < cells.size(); ++column) {
        plain.write(painter, {edges_[column], y}, qs(cells[column]),
                    cells[column].starts_with('~') ? theme().muted : ink, Qt::AlignRight);
    }
    if (known(edges_.back())) {
        bars_.paint(painter, {QPointF(edges_.back(), box.top() + 1), QPointF(box.right() - listInset, box.bottom())},
                    program.time);
    }
}

void ProgramList::resizeEvent(QResizeEvent* event) {
    QListView::resizeEvent(event);
    header_->setGeometry(0, 0, viewport()->width(), heightForRows(0));
    if (machine_) {
        display();
    }
}

void ProgramList::paintEvent(QPaintEvent* event) {
    QListView::paintEvent(event);
    if (rows_.empty()) {
        QPainter painter(viewport());
        painter.setPen(theme().muted);
        painter.drawText(viewport()->rect().adjusted(9, 0, -9, 0), Qt::TextWordWrap, accessibleDescription());
    }
}

void ProgramList::choose(int row, bool toggling) {
    const bool listed = row >= 0 && row < std::ssize(rows_);
    const ProgramRow program = listed ? rows_[row] : ProgramRow();
    setCurrentIndex(model_->index(row));
    context_.view.choosePrograms(toggling && isChosen(program) ? std::vector<ProgramId>() : program.ids);
}

void ProgramList::mouseMoveEvent(QMouseEvent* event) {
    holdStill();
    QListView::mouseMoveEvent(event);
}

void ProgramList::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        choose(indexAt(event->pos()).row(), true);
    }
}

void ProgramList::keyPressEvent(QKeyEvent* event) {
    const auto found = std::ranges::find_if(rows_, [this](const ProgramRow& row) { return isChosen(row); });
    const int chosen = found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
    const int last = std::max(static_cast<int>(rows_.size()) - 2, 0); // The one before "all the rest".
    switch (event->key()) {
    case Qt::Key_Down: choose(std::min(chosen + 1, last), false); break;
    case Qt::Key_Up: choose(std::max(chosen - 1, 0), false); break;
    case Qt::Key_Home: choose(0, false); break;
    case Qt::Key_End: choose(last, false); break;
    case Qt::Key_Space:
    case Qt::Key_Return:
    case Qt::Key_Enter: choose(std::max(chosen, 0), true); break;
    default:
        if (event->matches(QKeySequence::Copy)) {
            QApplication::clipboard()->setText(qs(toText(table_)));
        } else {
            QListView::keyPressEvent(event);
        }
    }
}

} // namespace turboscope
