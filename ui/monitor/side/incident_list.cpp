#include "monitor/side/incident_list.h"

#include "base/quantities.h"
#include "monitor/monitor_model.h"
#include "picture/marks.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace turboscope {

struct IncidentList::Entry {
    TimeSpan span;
    std::string text;
    std::string evidence;
    QString detail;
    bool isEvent = false;
    bool fault = false;
    bool misplaced = false;
    QString programs; ///< What was running.
    bool startsWithName = false;

    [[nodiscard]] bool sameAs(const Entry& other) const {
        return span.fromS == other.span.fromS && span.toS == other.span.toS && text == other.text &&
               programs == other.programs;
    }
    [[nodiscard]] QString title() const { return startsWithName ? qs(printable(text)) : sentence(printable(text)); }
    [[nodiscard]] QString wholeDetail() const {
        return programs.isEmpty() ? detail : detail + ", while " + programs + " ran";
    }
    /// With as much of what was running as fits.
    [[nodiscard]] QString fittingDetail(const TextPen& pen, double room) const {
        const QString lead = programs.isEmpty() ? detail : detail + " · ";
        const QString fitting = pen.fitting({lead + programs, lead + programs.section(", ", 0, 0)}, room);
        return fitting.isEmpty() ? detail : fitting;
    }
};

class IncidentList::Entries : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(entries_.size());
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::ToolTipRole) {
            return plainTip(qs(printable(at(index).isEvent ? at(index).text : at(index).evidence)) +
                            (at(index).programs.isEmpty() ? QString() : '\n' + at(index).wholeDetail() + '.'));
        }
        return role == Qt::DisplayRole || role == Qt::AccessibleTextRole
                   ? (at(index).title() + "  " + at(index).wholeDetail()).trimmed()
                   : QVariant();
    }
    [[nodiscard]] const Entry& at(const QModelIndex& index) const {
        return entries_.at(entries_.size() - 1 - index.row());
    }

    /// Rows keep their place, and so the selection and the scrolling stay, as newer ones come in above them.
    void replace(std::vector<Entry> entries) {
        if (std::ranges::equal(entries, entries_, &Entry::sameAs)) {
            return;
        }
        const int added = static_cast<int>(entries.size()) - static_cast<int>(entries_.size());
        if (added > 0) {
            beginInsertRows({}, 0, added - 1);
            entries_ = std::move(entries);
            endInsertRows();
        } else if (added < 0) {
            beginRemoveRows({}, 0, -added - 1);
            entries_ = std::move(entries);
            endRemoveRows();
        } else {
            entries_ = std::move(entries);
        }
        Q_EMIT dataChanged(index(0), index(rowCount({}) - 1));
    }

private:
    std::vector<Entry> entries_; ///< The oldest first.
};

class IncidentList::RowPainter : public QStyledItemDelegate {
public:
    explicit RowPainter(IncidentList& list) : QStyledItemDelegate(&list), list_(list) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {1, qRound(2.6 * TextPen(smallFont()).lineHeight())};
    }
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Entry& entry = list_.entries_->at(index);
        const TextPen small(smallFont());
        const TextPen plain(scaledFont(1, entry.fault));
        const QRectF box = option.rect;
        if (option.state.testAnyFlags(QStyle::State_Selected | QStyle::State_MouseOver)) {
            const bool selected = option.state.testFlag(QStyle::State_Selected);
            paintRounded(*painter, box.adjusted(0, 1, 0, -1), mix(theme().surface, theme().raised, selected ? 1 : 0.5),
                         6);
        }
        const double y = box.center().y() - (entry.isEvent ? 0 : 0.52 * small.lineHeight());
        paintRounded(
            *painter, QRectF(box.left() + 8, box.top() + 7, 3, box.height() - 14),
            entry.isEvent ? theme().accent : incidentColour({.fault = entry.fault, .misplaced = entry.misplaced}), 1.5);
        const QString time = formatAxisTime(list_.context_.model->picture(), entry.span.fromS);
        const double left = box.left() + 19;
        const double room = box.right() - 16 - small.width(time) - left;
        small.write(*painter, {box.right() - 8, y}, time, theme().muted, Qt::AlignRight);
        if (!entry.isEvent || plain.width(entry.title()) <= room) {
            plain.write(*painter, {left, y}, plain.shortened(entry.title(), room), theme().text);
            small.write(*painter, {left, y + 1.1 * small.lineHeight()},
                        entry.fittingDetail(small, box.right() - 8 - left), theme().muted);
            return;
        }
        // A long change of settings gets two lines.
        QString first = entry.title();
        while (first.contains(' ') && small.width(first) > room) {
            first = first.section(' ', 0, -2);
        }
        small.write(*painter, {left, y - small.lineHeight() / 2}, small.shortened(first, room), theme().text);
        small.write(*painter, {left, y + small.lineHeight() / 2},
                    small.shortened(entry.title().mid(first.size() + 1), room), theme().text);
    }

private:
    IncidentList& list_;
};

IncidentList::IncidentList(const ViewContext& context) : context_(context), entries_(new Entries(this)) {
    nameWidget(*this, "incidents", tr("Incidents"));
    setModel(entries_);
    setItemDelegate(new RowPainter(*this));
    setUniformItemSizes(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(this, &QListView::clicked, this, &IncidentList::goTo);
    connect(this, &QListView::activated, this, &IncidentList::goTo);
}

void IncidentList::display() {
    const std::vector<Incident>& incidents = context_.model->incidents();
    const std::vector<Event>& events = context_.feed.timeline().events;
    const Gist gist{incidents.size(), incidents.empty() ? 0 : incidents.back().span.toS,
                    incidents.empty() ? "" : incidents.back().label, events.size(),
                    events.empty() ? 0 : events.back().timeS};
    if (gist != std::exchange(listed_, gist)) {
        relist();
    }
    if (context_.view.following() && selectionModel()->hasSelection()) {
        clearSelection();
        scrollToTop();
    }
}

void IncidentList::relist() {
    constexpr std::size_t mostEvents = 200;
    std::vector<Entry> entries;
    for (ListedIncident& row : listIncidents(context_.model->incidents())) {
        const std::string detail = row.duration() + (known(row.busyMhz) ? " at " + formatClock(row.busyMhz) : "");
        entries.push_back({row.span, std::move(row.label), std::move(row.evidence), qs(detail), false, row.fault,
                           row.misplaced, qs(printable(join(row.programs, ", ")))});
    }
    const std::span events(context_.feed.timeline().events);
    for (const Event& event : events.last(std::min(events.size(), mostEvents))) {
        entries.push_back({.span = {event.timeS, event.timeS},
                           .text = event.text,
                           .isEvent = true,
                           .startsWithName = event.kind == EventKind::Pin || event.kind == EventKind::Unpin});
    }
    // An event comes before the incident that it brought about, which begins with the sample that holds it.
    const SamplePtr latest = context_.feed.timeline().history.latest();
    std::ranges::stable_sort(entries, {}, [&](const Entry& entry) {
        return entry.span.fromS - (entry.isEvent && latest ? 1.01 * latest->durationS : 0);
    });
    entries_->replace(std::move(entries));
}

int IncidentList::wantedHeight() const {
    constexpr int mostRows = 8;
    const int rows = entries_->rowCount({});
    return rows == 0 ? 4 * fontMetrics().height() : std::min(rows, mostRows) * sizeHintForRow(0);
}

void IncidentList::goTo(const QModelIndex& index) {
    constexpr double afterEventS = 5;
    const Entry entry = entries_->at(index);
    context_.view.reveal(entry.isEvent ? TimeSpan{entry.span.fromS, entry.span.fromS + afterEventS} : entry.span);
}

void IncidentList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QListView::currentChanged(current, previous);
    // Tabbing into the list makes its first row current without selecting it, and must not stop the live view.
    if (current.isValid() && previous.isValid() && hasFocus() && selectionModel()->isSelected(current)) {
        goTo(current);
    }
}

void IncidentList::step(bool forwards) {
    display();
    const auto marked = context_.view.marked();
    const int rows = entries_->rowCount({});
    for (int i = 0; i < rows; ++i) {
        const QModelIndex index = entries_->index(forwards && marked ? rows - 1 - i : i);
        const Entry& entry = entries_->at(index);
        if (!entry.isEvent &&
            (!marked || (forwards ? entry.span.fromS > marked->fromS : entry.span.fromS < marked->fromS))) {
            goTo(index);
            setCurrentIndex(index);
            return;
        }
    }
}

void IncidentList::paintEvent(QPaintEvent* event) {
    QListView::paintEvent(event);
    if (entries_->rowCount({}) == 0) {
        QPainter painter(viewport());
        painter.setPen(theme().muted);
        painter.drawText(viewport()->rect().adjusted(8, 6, -8, 0), Qt::TextWordWrap,
                         tr("No incident has been found so far. When heat, a power limit or a setting holds the clock "
                            "back, it is listed here, and a click takes you to it."));
    }
}

} // namespace turboscope
