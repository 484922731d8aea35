#include "monitor/explanation_details.h"

#include "base/quantities.h"
#include "explain/explanation_document.h"
#include "report/section_view.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QRegularExpressionValidator>

namespace turboscope {
namespace {

constexpr int gapBarHeight = 14;

QString describeShare(const GapShare& share) {
    return QString("%1: %2 MHz").arg(sentence(share.subject)).arg(qRound(share.mhz));
}

} // namespace

/// The distance from the busy clock to max turbo, with a coloured part for each cause.
class GapBar : public QWidget {
public:
    GapBar();
    void display(const Explanation& explanation);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<GapShare> shares_;
    double clockMhz_ = missing;
    double gapMhz_ = missing;
    double topMhz_ = missing;
    QString topName_;
    QString absence_; ///< Why there is no bar.
};

GapBar::GapBar() {
    nameWidget(*this, "gapBar", "The gap to the highest clock, by cause");
    setFixedHeight(3 * QFontMetrics(scaledFont(0.9)).height() + gapBarHeight + 8);
}

void GapBar::display(const Explanation& explanation) {
    shares_ = explanation.gapShares();
    clockMhz_ = explanation.clockMhz;
    gapMhz_ = explanation.gapMhz;
    topMhz_ = explanation.gapEndMhz;
    topName_ = qs(explanation.top.name);
    if (!explanation.loaded()) {
        absence_ = "The gap to " + topName_ + " shows while a core is busy.";
    } else if (gapMhz_ == 0) {
        absence_ = "There is no gap to " + topName_ + '.';
    } else {
        absence_ = "To see the gap, enter the CPU's rated clock.";
    }
    QStringList spoken;
    std::transform(shares_.begin(), shares_.end(), std::back_inserter(spoken), describeShare);
    setAccessibleDescription(shares_.empty() ? absence_ : spoken.join(", "));
    update();
}

void GapBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(scaledFont(0.9));
    painter.setPen(theme().muted);
    if (shares_.empty()) {
        painter.drawText(rect(), Qt::AlignVCenter | Qt::TextWordWrap, absence_);
        return;
    }
    const QFontMetrics metrics = painter.fontMetrics();
    painter.drawText(rect(), Qt::AlignLeft, tr("Now %1").arg(qs(formatClock(clockMhz_))));
    painter.drawText(rect(), Qt::AlignRight, sentence(topName_.toStdString() + ' ' + formatClock(topMhz_)));
    const int top = metrics.height() + 2;
    double left = 0;
    QPoint key(0, top + gapBarHeight + 4 + metrics.ascent());
    painter.setPen(theme().text);
    for (std::size_t i = 0; i < shares_.size(); ++i) {
        const QColor colour =
            shares_[i].cause == unknownCause ? mix(theme().surface, theme().muted, 0.45) : theme().series(i + 1);
        const double length = width() * shares_[i].mhz / gapMhz_;
        painter.fillRect(QRectF(std::exchange(left, left + length), top, std::max(length - 2, 1.0), gapBarHeight),
                         colour);
        const QString text = describeShare(shares_[i]);
        if (key.x() > 0 && key.x() + 12 + metrics.horizontalAdvance(text) > width()) {
            key = {0, key.y() + metrics.height()};
        }
        painter.fillRect(key.x(), key.y() - metrics.ascent() / 2 - 3, 8, 8, colour);
        painter.drawText(key + QPoint(12, 0), text);
        key.rx() += metrics.horizontalAdvance(text) + 28;
    }
}

ExplanationDetails::ExplanationDetails()
    : bar_(new GapBar), text_(new SectionView(tr("Causes found, ruled out and not checked"))), rated_(new QLineEdit) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    text_->setObjectName("explanationDetails");
    text_->document()->setDocumentMargin(10);
    rated_->setObjectName("ratedClock");
    rated_->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,5}"), rated_));
    rated_->setPlaceholderText(tr("not given"));
    rated_->setToolTip(plainTip(
        tr("The turbo or boost clock on the CPU's box. It replaces the kernel's figure, and is saved for this CPU.")));
    rated_->setFixedWidth(fontMetrics().horizontalAdvance(rated_->placeholderText()) + 40);
    connect(rated_, &QLineEdit::editingFinished, this, [this] {
        if (rated_->isModified()) {
            rated_->setModified(false);
            Q_EMIT ratedClockEntered(parseNumber(rated_->text().toStdString()));
        }
    });
    auto* label = makeLabel(tr("Rated clock, MHz"), "muted");
    label->setBuddy(rated_);
    rated_->setAccessibleName(label->text());
    auto* field = makeColumn(nullptr, {label, rated_, spareRoom}, {.spacing = 2});
    auto* top = makeRow(nullptr, {{bar_, 1}, field}, {.margins = {10, 8, 10, 0}, .spacing = 16});
    makeColumn(this, {top, {text_, 1}}, {.spacing = 0});
}

void ExplanationDetails::display(const Explanation& explanation, double ratedMhz) {
    bar_->display(explanation);
    text_->display(explanationSections(explanation));
    if (!rated_->isModified()) {
        rated_->setText(qs(formatFixed(ratedMhz, 0, "")));
    }
}

} // namespace turboscope
