#pragma once

#include "sampling/monitor.h"
#include "style/theme.h"

#include <QSettings>

namespace turboscope {

/// The user's layout and choices, remembered from one run to the next. A window that a script drives has none.
struct Preferences {
    bool enabled = true;

    [[nodiscard]] QVariant get(const QString& key, const QVariant& fallback = {}) const {
        return enabled ? QSettings().value(key, fallback) : fallback;
    }
    void set(const QString& key, const QVariant& value) const {
        if (enabled) {
            QSettings().setValue(key, value);
        }
    }

    [[nodiscard]] double intervalS() const {
        return std::clamp(knownOr(get("interval", 1).toDouble(), 1), shortestIntervalS, longestIntervalS);
    }
    [[nodiscard]] ThemeChoice theme() const { return static_cast<ThemeChoice>(std::clamp(get("theme").toInt(), 0, 2)); }
};

} // namespace turboscope
