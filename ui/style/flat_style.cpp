#include "style/flat_style.h"

#include "style/theme.h"

#include <QAbstractScrollArea>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QWidget>

namespace turboscope {
namespace {

bool isPrimary(const QStyleOption& option, const QWidget* widget) {
    return widget != nullptr && widget->property(primaryProperty).toBool() &&
           option.state.testFlag(QStyle::State_Enabled);
}

void paintButtonGround(QPainter& painter, const QStyleOption& option, const QWidget* widget) {
    const bool on = option.state.testAnyFlags(QStyle::State_On | QStyle::State_Sunken);
    const bool hot = option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled);
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    const bool flat = button != nullptr && button->features.testFlag(QStyleOptionButton::Flat);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    if (isPrimary(option, widget)) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(mix(theme().accent, theme().text, on || hot ? 0.15 : 0));
    } else if (on && !flat) {
        painter.setPen(mix(theme().surface, theme().accent, 0.7));
        painter.setBrush(mix(theme().surface, theme().accent, 0.18));
    } else {
        painter.setPen(flat ? QColor(Qt::transparent) : mix(theme().raised, theme().muted, 0.14));
        painter.setBrush(mix(theme().surface, theme().accent, hot ? 0.1 : 0));
    }
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    painter.restore();
}

void paintFieldGround(QPainter& painter, const QStyleOption& option) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(option.state.testFlag(QStyle::State_HasFocus) ? theme().accent
                                                                 : mix(theme().raised, theme().muted, 0.14));
    painter.setBrush(theme().surface);
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    painter.restore();
}

class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        if (element == PE_FrameTabBarBase || element == PE_FrameFocusRect) { // The focus has a ring of our own.
            return;
        }
        if (element == PE_PanelButtonCommand) {
            paintButtonGround(*painter, *option, widget);
            return;
        }
        if (const auto* field = qstyleoption_cast<const QStyleOptionFrame*>(option);
            element == PE_PanelLineEdit && field != nullptr) {
            if (field->lineWidth > 0) { // One inside a spin box or a list has that one's frame.
                paintFieldGround(*painter, *option);
            }
            return;
        }
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element == PE_IndicatorCheckBox) { // Fusion's own outline is lost on a dark ground.
            painter->save();
            painter->setPen(theme().muted);
            painter->setBrush(Qt::NoBrush);
            painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
            painter->restore();
        }
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        const bool selected = option->state.testFlag(State_Selected);
        if (element == CE_TabBarTabShape) {
            const QRect& tab = option->rect;
            const auto* named = qstyleoption_cast<const QStyleOptionTab*>(option);
            const int textWidth = named != nullptr ? option->fontMetrics.horizontalAdvance(named->text) : 0;
            const int inset = std::clamp((tab.width() - textWidth) / 2 - 2, 0, 9);
            painter->fillRect(tab.x() + inset, tab.bottom() - 2, tab.width() - 2 * inset, 2,
                              selected ? theme().accent : Qt::transparent);
        } else if (const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
                   element == CE_TabBarTabLabel && tab != nullptr) {
            painter->save();
            painter->setFont(scaledFont(1, selected));
            painter->setPen(selected || option->state.testFlag(State_MouseOver) ? theme().text : theme().muted);
            painter->drawText(tab->rect, Qt::AlignCenter | Qt::TextHideMnemonic, tab->text);
            painter->restore();
        } else if (const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
                   element == CE_PushButtonLabel && button != nullptr && isPrimary(*option, widget)) {
            QStyleOptionButton inked = *button;
            inked.palette.setColor(QPalette::ButtonText, inkOn(theme().accent));
            QProxyStyle::drawControl(element, &inked, painter, widget);
        } else if (element != CE_Splitter) {
            QProxyStyle::drawControl(element, option, painter, widget);
        }
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        if (control == CC_SpinBox) {
            paintFieldGround(*painter, *option);
            for (const auto& [part, arrow] :
                 {std::pair(SC_SpinBoxUp, PE_IndicatorArrowUp), {SC_SpinBoxDown, PE_IndicatorArrowDown}}) {
                QStyleOptionComplex button(*option);
                button.rect =
                    subControlRect(control, option, part, widget).translated(-2, part == SC_SpinBoxUp ? 1 : -1);
                baseStyle()->drawPrimitive(arrow, &button, painter, widget);
            }
            return;
        }
        if (const auto* box = qstyleoption_cast<const QStyleOptionComboBox*>(option); box != nullptr && box->editable) {
            QStyleOptionComboBox plain = *box; // Fusion gives one that takes typing a square frame of its own.
            plain.editable = false;
            QProxyStyle::drawComplexControl(control, &plain, painter, widget);
            return;
        }
        if (control != CC_ScrollBar) {
            QProxyStyle::drawComplexControl(control, option, painter, widget);
            return;
        }
        const bool hot = option->activeSubControls.testFlag(SC_ScrollBarSlider);
        painter->save();
        // The bar's parent is a container, and that one's the area that it scrolls.
        const auto* area = widget != nullptr && widget->parentWidget() != nullptr
                               ? qobject_cast<QAbstractScrollArea*>(widget->parentWidget()->parentWidget())
                               : nullptr;
        painter->fillRect(option->rect, area != nullptr ? area->palette().color(area->viewport()->backgroundRole())
                                                        : theme().surface);
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(mix(theme().surface, theme().muted, hot ? 0.9 : 0.55));
        painter->drawRoundedRect(subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(4, 4, -4, -4), 3,
                                 3);
        painter->restore();
    }

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override {
        const QSize whole = QProxyStyle::sizeFromContents(type, option, size, widget);
        if (type == CT_PushButton) {
            return {size.width() + 20, whole.height() + 2};
        }
        return type == CT_TabBarTab ? whole + QSize(2, 2) : whole;
    }
};

} // namespace

QStyle* makeFlatStyle() {
    return new FlatStyle;
}

} // namespace turboscope
