#include "style/widgets.h"

#include "state/qt_text.h"
#include "style/flat_style.h"
#include "style/theme.h"

#include <QPushButton>
#include <QScreen>

namespace turboscope {
namespace {

void styleLabel(QLabel& label, const char* role) {
    label.setTextFormat(Qt::PlainText);
    label.setForegroundRole(QPalette::WindowText);
    const std::string_view kind = role;
    QFont font = label.font();
    if (kind == "title" || kind == "heading") {
        font.setBold(true);
        font.setPointSizeF(font.pointSizeF() * (kind == "title" ? 1.25 : 1));
        label.setFont(font);
    }
    if (kind == "muted") {
        label.setForegroundRole(QPalette::PlaceholderText);
    } else if (kind == "warning") {
        label.setForegroundRole(QPalette::BrightText);
    } else if (kind == "badge") {
        label.setAutoFillBackground(true);
        label.setBackgroundRole(QPalette::AlternateBase);
        label.setContentsMargins(9, 4, 9, 4);
    }
}

} // namespace

QLabel* makeLabel(const QString& text, const char* role, bool wraps) {
    auto* label = new QLabel;
    styleLabel(*label, role);
    label->setText(text);
    label->setWordWrap(wraps);
    return label;
}

QPushButton* makeButton(const QString& text, const char* objectName, const QString& tip) {
    auto* button = new QPushButton(text);
    button->setObjectName(objectName);
    button->setToolTip(plainTip(tip));
    button->setAccessibleDescription(tip);
    return button;
}

QPushButton* makeLowButton(const QString& text, const std::string& objectName, const QString& tip) {
    QPushButton* button = makeButton(text, objectName.c_str(), tip);
    button->setFixedHeight(button->fontMetrics().height() + 1);
    return button;
}

void makePrimary(QPushButton& button) {
    button.setProperty(primaryProperty, true);
    button.setFont(scaledFont(1, true));
}

void nameWidget(QWidget& widget, const QString& objectName, const QString& spokenName) {
    widget.setObjectName(objectName);
    widget.setAccessibleName(spokenName);
}

void resizeWithinScreen(QWidget& window, QSize wanted) {
    constexpr QSize decorations(16, 48);
    window.resize(wanted.boundedTo(window.screen()->availableSize() - decorations));
}

FittingLabel::FittingLabel(const char* role) {
    styleLabel(*this, role);
}

int FittingLabel::padding() const {
    return contentsMargins().left() + contentsMargins().right() + std::max(indent(), 0) + 2;
}

QSize FittingLabel::sizeHint() const {
    return {fontMetrics().horizontalAdvance(texts_.value(0)) + padding(),
            fontMetrics().height() + contentsMargins().top() + contentsMargins().bottom()};
}

void FittingLabel::setTexts(const QStringList& texts) {
    if (texts != texts_) {
        texts_ = texts;
        setAccessibleName(texts.value(0));
        updateGeometry();
        showWhatFits();
    }
}

void FittingLabel::showWhatFits() {
    const int room = width() - padding();
    const auto fitting = std::ranges::find_if(
        texts_, [&](const QString& text) { return fontMetrics().horizontalAdvance(text) <= room; });
    setText(fitting != texts_.end() ? *fitting
                                    : fontMetrics().elidedText(texts_.value(texts_.size() - 1), Qt::ElideRight, room));
}

void FittingLabel::resizeEvent(QResizeEvent* /*event*/) {
    showWhatFits();
}

} // namespace turboscope
