#pragma once

#include "window/menu_bar.h"

namespace turboscope {

class FittingLabel;

/// The row above the tabs: what is shown, where its clocks come from, the interval and the main buttons.
class HeaderBar : public QWidget {
    Q_OBJECT
public:
    HeaderBar(const Subject& subject, const MainActions& actions, Preferences preferences);

    /// Also names the window.
    void displayTitle();
    void displaySource();

private:
    [[nodiscard]] QStringList sourceTexts(ClockSource source) const;

    const Subject& subject_;
    FittingLabel* title_;
    FittingLabel* summary_;
    FittingLabel* source_;
};

} // namespace turboscope
