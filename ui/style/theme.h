#pragma once

#include <QColor>
#include <QFont>

#include <string_view>

namespace turboscope {

enum class ThemeChoice { System, Light, Dark };

/// The colours of the window and of reports. Series use a palette that is safe for colour-blind readers.
struct Theme {
    bool dark = false;
    QColor window;
    QColor surface;
    QColor raised;
    QColor grid;
    QColor text;
    QColor muted;
    QColor accent;
    QColor warning;
    QColor fault; ///< The only red.
    QColor healthy;
    QColor power;
    QColor temperature;

    [[nodiscard]] QColor series(std::size_t index) const;
    /// Of a kind of core, the fastest first.
    [[nodiscard]] QColor kind(std::size_t index) const;
    /// Of the idle state `depth` of `count`. The deeper the sleep, the closer its shade is to the background.
    [[nodiscard]] QColor sleep(std::size_t depth, std::size_t count) const;
    /// Of busy time, from the lowest clock at 0 to the highest at 1.
    [[nodiscard]] QColor heat(double fraction) const;
};

const Theme& theme();
void applyTheme(ThemeChoice choice);

/// The application's font, scaled.
QFont scaledFont(double factor, bool bold = false);
/// For captions, axes and legends.
QFont smallFont(bool bold = false, double scale = 1);
/// Text that can be read on this colour.
QColor inkOn(const QColor& ground);
QColor mix(const QColor& from, const QColor& to, double fraction);
QColor withAlpha(QColor colour, double alpha);

} // namespace turboscope
