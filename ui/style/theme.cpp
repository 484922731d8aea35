#include "style/theme.h"

#include "base/missing.h"
#include "style/flat_style.h"
#include "style/keyboard_focus.h"

#include <QApplication>
#include <QPalette>

#include <array>

namespace turboscope {
namespace {

const Theme lightTheme{.dark = false,
                       .window = 0xEEF0F4,
                       .surface = 0xFFFFFF,
                       .raised = 0xE6EAF0,
                       .grid = 0xE1E5EB,
                       .text = 0x1A2029,
                       .muted = 0x5A6575,
                       .accent = 0x1A6BC0,
                       .warning = 0xB4550A,
                       .fault = 0xC92F3E,
                       .healthy = 0x1E8A4C,
                       .power = 0x1E8A4C,
                       .temperature = 0xC8467C};
const Theme darkTheme{.dark = true,
                      .window = 0x101318,
                      .surface = 0x191E26,
                      .raised = 0x252C38,
                      .grid = 0x272E3A,
                      .text = 0xE8ECF2,
                      .muted = 0x929DAD,
                      .accent = 0x5AA7F0,
                      .warning = 0xF5A35C,
                      .fault = 0xF2707A,
                      .healthy = 0x6FCF8F,
                      .power = 0x6FCF8F,
                      .temperature = 0xF591B2};
const Theme* currentTheme = &lightTheme;

/// Qt's own choice, where no desktop has made one, is a font so wide that the charts lose room to it.
void chooseFont() {
    QFont font = QApplication::font();
    if (font.family() == "Sans Serif") {
        font.setFamilies({"Noto Sans", "Open Sans", font.family()});
        font.setPointSizeF(9.75);
        QApplication::setFont(font);
    }
}

} // namespace

QColor Theme::series(std::size_t index) const {
    // Okabe and Ito's colours, then some of Paul Tol's; a little darker on white.
    constexpr std::array<QRgb, 12> onDark{0x56B4E9, 0xF0A830, 0x2FC49A, 0xE58BBE, 0xF0E442, 0xF07040,
                                          0x9C8CF0, 0xB8C0CC, 0x88DDDD, 0xBBCC33, 0xEE8899, 0x5588EE};
    constexpr std::array<QRgb, 12> onLight{0x0072B2, 0xDD8F00, 0x009E73, 0xCC5FA0, 0x8F8A1E, 0xD55E00,
                                           0x5B44B0, 0x5F6875, 0x2FA8C8, 0x117733, 0x882255, 0x332288};
    return (dark ? onDark : onLight).at(index % onDark.size());
}

QColor Theme::kind(std::size_t index) const {
    constexpr std::array<QRgb, 4> onDark{0xFFB24D, 0x4FD1BD, 0x8FB4FF, 0xC9CF6A};
    constexpr std::array<QRgb, 4> onLight{0xC96400, 0x0B877C, 0x4560D0, 0x7A7F14};
    return (dark ? onDark : onLight).at(index % onDark.size());
}

QColor Theme::sleep(std::size_t depth, std::size_t count) const {
    const double along = count < 2 ? 1 : static_cast<double>(depth) / static_cast<double>(count - 1);
    return dark ? mix(0x4A7DBD, 0x1F2B3F, along) : mix(0x6D9BDD, 0xE9F0FA, along);
}

QColor Theme::heat(double fraction) const {
    // Each is lighter than the one before, so the order holds without colour vision. White needs a stronger yellow.
    constexpr std::array<QRgb, 6> onDark{0x6E4698, 0xA84A8E, 0xDE5C70, 0xF58A50, 0xFFB954, 0xFFEBA0};
    constexpr std::array<QRgb, 6> onLight{0x5E3A8C, 0x9C4288, 0xD45468, 0xEE7440, 0xF9A232, 0xF9DE4E};
    const auto& stops = dark ? onDark : onLight;
    const double at = std::clamp(knownOr(fraction, 0), 0.0, 1.0) * static_cast<double>(stops.size() - 1);
    const auto stop = std::min(static_cast<std::size_t>(at), stops.size() - 2);
    return mix(stops.at(stop), stops.at(stop + 1), at - static_cast<double>(stop));
}

const Theme& theme() {
    return *currentTheme;
}

void applyTheme(ThemeChoice choice) {
    static const bool systemIsDark = [] {
        const bool dark = QApplication::palette().window().color().lightness() < 128;
        QApplication::setStyle(makeFlatStyle());
        chooseFont();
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

QFont smallFont(bool bold, double scale) {
    return scaledFont(0.86 * scale, bold);
}

QColor inkOn(const QColor& ground) {
    return qGray(ground.rgb()) > 135 ? QColor(0x14181F) : QColor(Qt::white);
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
