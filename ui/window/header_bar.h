#pragma once

#include "window/main_menu.h"

class QPushButton;
class QTabBar;

namespace turboscope {

class FittingLabel;

/// The top row: what is shown, the tabs, where its clocks come from, the interval and the main buttons.
class HeaderBar : public QWidget {
    Q_OBJECT
public:
    HeaderBar(const Subject& subject, MainMenu& menu, Preferences preferences);

    /// Also names the window.
    void displayTitle();
    void displaySource();
    /// In the order of Tab.
    [[nodiscard]] QTabBar& tabs() const { return *tabs_; }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { fitSummary(); }

private:
    [[nodiscard]] QStringList sourceTexts(ClockSource source) const;

    void fitSummary();

    const Subject& subject_;
    QStringList summaries_; ///< The longest first.
    FittingLabel* title_;
    FittingLabel* summary_;
    QTabBar* tabs_;
    FittingLabel* source_;
    QPushButton* unlock_;
};

} // namespace turboscope
