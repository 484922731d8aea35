#include "style/theme.h"

#include "style/keyboard_focus.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

#include <array>

namespace turboscope {
namespace {

const Theme lightTheme{false, 0xF1F3F6, 0xFFFFFF, 0xE4E8EE, 0xDFE3E9, 0x1C222B, 0x5D6877, 0x0072B2, 0xB4450A};
const Theme darkTheme{true, 0x14171C, 0x1C2027, 0x2B313B, 0x303743, 0xE6EAF0, 0x98A3B3, 0x56B4E9, 0xF5A35C};
const Theme* currentTheme = &lightTheme;

/// Fusion, with flat buttons and tabs. A style sheet would do the same at several times the cost of each repaint.
class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        if (element == PE_FrameTabWidget || element == PE_FrameTabBarBase || element == PE_FrameStatusBarItem) {
            return;
        }
        if (element != PE_PanelButtonCommand) {
            QProxyStyle::drawPrimitive(element, option, painter, widget);
            if (element == PE_IndicatorCheckBox) { // Fusion's own outline is lost on a dark ground.
                painter->save();
                painter->setPen(theme().muted);
                painter->setBrush(Qt::NoBrush);
                painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
                painter->restore();
            }
            return;
        }
        const bool on = option->state.testAnyFlags(State_On | State_Sunken);
        const bool hot = option->state.testFlags(State_MouseOver | State_Enabled);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(on ? theme().accent
                           : mix(theme().raised, theme().muted, option->state.testFlag(State_Enabled) ? 0.25 : 0));
        const double tintWhenOff = hot ? 0.1 : 0;
        painter->setBrush(
            mix(theme().dark ? theme().raised : theme().surface, theme().accent, on ? 0.25 : tintWhenOff));
        painter->drawRoundedRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
        painter->restore();
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        if (element == CE_TabBarTabShape) {
            const QRect& tab = option->rect;
            painter->fillRect(tab.x() + 8, tab.bottom() - 2, tab.width() - 16, 2,
                              option->state.testFlag(State_Selected) ? theme().accent : Qt::transparent);
        } else if (element != CE_Splitter) {
            QProxyStyle::drawControl(element, option, painter, widget);
        }
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        if (control == CC_ScrollBar) { // Fusion's handle has a button's colour, which is that of the page.
            const bool hot = option->activeSubControls.testFlag(SC_ScrollBarSlider);
            painter->fillRect(subControlRect(control, option, SC_ScrollBarGroove, widget), theme().window);
            painter->fillRect(subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2),
                              mix(theme().window, theme().muted, hot ? 1 : 0.75));
        }
    }

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override {
        QSize whole = QProxyStyle::sizeFromContents(type, option, size, widget);
        if (type == CT_PushButton) {
            whole = {size.width() + 18, whole.height() + 2};
        }
        return type == CT_TabBarTab ? whole + QSize(6, 4) : whole;
    }
};

} // namespace

QColor Theme::series(std::size_t index) const {
    // Okabe and Ito's colours, then some of Paul Tol's; a little darker on white.
    constexpr std::array<QRgb, 12> onDark{0x56B4E9, 0xF0A830, 0x2FC49A, 0xE58BBE, 0xF0E442, 0xF07040,
                                          0x9C8CF0, 0xB8C0CC, 0x88DDDD, 0xBBCC33, 0xEE8899, 0x5588EE};
    constexpr std::array<QRgb, 12> onLight{0x0072B2, 0xDD8F00, 0x009E73, 0xCC5FA0, 0x8F8A1E, 0xD55E00,
                                           0x5B44B0, 0x5F6875, 0x2FA8C8, 0x117733, 0x882255, 0x332288};
    return (dark ? onDark : onLight).at(index % onDark.size());
}

QColor Theme::state(std::string_view name, std::size_t depth, std::size_t count) const {
    struct Colours {
        std::string_view name;
        QRgb onDark;
        QRgb onLight;
    };
    // The deeper the sleep, the closer to the background. Deep states differ in hue, as they cannot in lightness.
    constexpr std::array<Colours, 12> named{{{"busy", 0xE9884A, 0xE8823C},
                                             {"stolen", 0xCC79A7, 0xCC79A7},
                                             {"POLL", 0xE8D98A, 0xC9B037},
                                             {"C1", 0x93C9E8, 0x2F6CA8},
                                             {"C1E", 0x5CB8B2, 0x2A9D9F},
                                             {"C2", 0x5089C4, 0x79AEDD},
                                             {"C3", 0x2F6090, 0xA3CFEE},
                                             {"C6", 0x303C78, 0xBCBAF2},
                                             {"C7", 0x573C80, 0xE2C6F2},
                                             {"C8", 0x246060, 0xA8DEC8},
                                             {"C9", 0x55583A, 0xD2DCA8},
                                             {"C10", 0x363C46, 0xE1E6EA}}};
    for (const Colours& colours : named) {
        if (colours.name == name) {
            return dark ? colours.onDark : colours.onLight;
        }
    }
    const double along = count < 2 ? 1 : static_cast<double>(depth) / static_cast<double>(count - 1);
    return dark ? mix(0x9AD4F5, 0x263B55, along) : mix(0x1F5C99, 0xD3E4F3, along);
}

QColor Theme::heat(double fraction) {
    constexpr std::array<QRgb, 6> viridis{0x3B2A6B, 0x414487, 0x2A788E, 0x22A884, 0x7AD151, 0xFDE725};
    const double at = std::clamp(fraction, 0.0, 1.0) * (viridis.size() - 1);
    const auto stop = std::min(static_cast<std::size_t>(at), viridis.size() - 2);
    return mix(viridis.at(stop), viridis.at(stop + 1), at - static_cast<double>(stop));
}

const Theme& theme() {
    return *currentTheme;
}

void applyTheme(ThemeChoice choice) {
    static const bool systemIsDark = [] {
        const bool dark = QApplication::palette().window().color().lightness() < 128;
        QApplication::setStyle(new FlatStyle);
        showFocusRings();
        keepEscapeInPopups();
        return dark;
    }();
    currentTheme =
        choice == ThemeChoice::Dark || (choice == ThemeChoice::System && systemIsDark) ? &darkTheme : &lightTheme;
    const Theme& now = theme();
    QPalette palette(now.dark ? now.raised : now.surface, now.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, now.text);
        palette.setColor(QPalette::Disabled, role, mix(now.muted, now.window, 0.3));
    }
    for (const auto& [role, colour] : {std::pair(QPalette::Base, now.surface),
                                       {QPalette::AlternateBase, now.raised},
                                       {QPalette::ToolTipBase, now.raised},
                                       {QPalette::PlaceholderText, now.muted},
                                       {QPalette::BrightText, now.warning},
                                       {QPalette::Link, now.accent},
                                       {QPalette::Highlight, now.accent},
                                       {QPalette::HighlightedText, now.surface}}) {
        palette.setColor(role, colour);
    }
    QApplication::setPalette(palette);
}

QFont scaledFont(double factor, bool bold) {
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setBold(bold);
    return font;
}

QColor mix(const QColor& from, const QColor& to, double fraction) {
    const auto channel = [&](int a, int b) { return qRound(a + (b - a) * fraction); };
    return {channel(from.red(), to.red()), channel(from.green(), to.green()), channel(from.blue(), to.blue())};
}

QColor withAlpha(QColor colour, double alpha) {
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

} // namespace turboscope
