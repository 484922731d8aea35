#pragma once

#include "state/view_state.h"
#include "window/preferences.h"
#include "window/subject.h"

#include <QMenuBar>

namespace turboscope {

class AlertCenter;
class ExperimentsTab;
class MainWindow;

/// The commands that the window shows or follows outside the menus too.
struct MainActions {
    QAction* pause = nullptr;
    QAction* record = nullptr;
    QAction* report = nullptr;
    QAction* compact = nullptr;
};

/// The menus, which hold every shortcut. Making them also applies the switches that were remembered.
class MenuBar : public QMenuBar {
    Q_OBJECT
public:
    /// `alerts` is null unless the window is on a live machine.
    MenuBar(MainWindow& window, ExperimentsTab& experiments, AlertCenter* alerts);

    [[nodiscard]] const MainActions& mainActions() const { return actions_; }

private:
    void addFileMenu();
    void addViewMenu();
    void addTimeCommands(QMenu& menu);
    void addChartOptions(QMenu& menu);
    void addCoresMenu(ExperimentsTab& experiments);
    void addLiveCommands(QMenu& menu, LiveMachine& live, ExperimentsTab& experiments);
    void addWatchMenu(AlertCenter& alerts);
    QAction* addSwitch(QMenu& menu, const QString& text, const QString& setting, bool initially,
                       const std::function<void(bool)>& apply);
    void askForCpus();
    /// 0 if the user cancels.
    int askForSlowClock();

    MainWindow& window_;
    ViewState& view_;
    Preferences preferences_;
    MainActions actions_;
};

} // namespace turboscope
