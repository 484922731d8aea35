#include "checkup/checkup_view.h"

#include "report/checkup/checkup_page.h"
#include "state/qt_text.h"
#include "style/widgets.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace turboscope {
namespace {

constexpr int widestCheckupPage = 1500;

QString summaryOfPart(const CheckupComparison& comparison, Part part) {
    QStringList paragraphs;
    for (const JudgedCheckup& side : comparison.sides) {
        if (const PartVerdict* verdict = side.verdict.find(part); verdict != nullptr && !verdict->summary.empty()) {
            paragraphs << qs(printable((comparison.sides.size() > 1 ? side.name + ": " : "") + verdict->summary));
        }
    }
    return paragraphs.join("\n\n");
}

} // namespace

class CheckupView::Sheet : public QWidget {
public:
    CheckupComparison comparison;
    std::unique_ptr<CheckupPage> page;

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (page) {
            QPainter painter(this);
            page->paint(painter, rect());
        }
    }
    bool event(QEvent* event) override {
        if (const auto* help = dynamic_cast<QHelpEvent*>(event); help != nullptr && event->type() == QEvent::ToolTip) {
            const auto part = page ? page->partAt(rect(), help->pos()) : std::nullopt;
            QToolTip::showText(help->globalPos(), part ? plainTip(summaryOfPart(comparison, *part)) : QString(), this);
            return true;
        }
        return QWidget::event(event);
    }
};

CheckupView::CheckupView() : sheet_(new Sheet) {
    nameWidget(*sheet_, "checkupPage", tr("The check-up's page"));
    sheet_->setFocusPolicy(Qt::TabFocus);
    setWidget(sheet_);
    setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    setFrameShape(QFrame::NoFrame);
    setBackgroundRole(QPalette::Window);
}

const CheckupComparison& CheckupView::shown() const {
    return sheet_->comparison;
}

void CheckupView::display(const CheckupComparison& comparison, std::optional<Part> running) {
    sheet_->comparison = comparison;
    sheet_->page = std::make_unique<CheckupPage>(comparison, running);
    QStringList spoken{qs(printable(comparison.title)), qs(printable(comparison.headline))};
    for (const Part part : allParts) {
        spoken << summaryOfPart(comparison, part);
    }
    spoken.removeAll("");
    sheet_->setAccessibleDescription(spoken.join('\n'));
    fitSheet();
    sheet_->update();
}

void CheckupView::clear() {
    sheet_->comparison = {};
    sheet_->page.reset();
    sheet_->setAccessibleDescription({});
    sheet_->resize(0, 0);
}

void CheckupView::fitSheet() {
    if (!sheet_->page) {
        return;
    }
    // By our own width, since the viewport's changes with the scroll bar, which depends on the page's height.
    const auto fitting = [](int room) { return std::clamp(room, CheckupPage::narrowest, widestCheckupPage); };
    const bool scrolls = sheet_->page->heightFor(fitting(width())) > height();
    const int pageWidth = fitting(width() - (scrolls ? verticalScrollBar()->sizeHint().width() : 0));
    sheet_->resize(pageWidth, sheet_->page->heightFor(pageWidth));
}

void CheckupView::resizeEvent(QResizeEvent* event) {
    fitSheet();
    QScrollArea::resizeEvent(event);
}

} // namespace turboscope
