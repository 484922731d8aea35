#include "monitor/explanation_details.h"

#include "explain/explanation_document.h"
#include "monitor/gap_bar.h"
#include "report/section_view.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QLabel>
#include <QLineEdit>
#include <QRegularExpressionValidator>

namespace turboscope {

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
