#pragma once

#include "state/view_state.h"
#include "window/preferences.h"
#include "window/subject.h"

#include <QMenu>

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

/// The menu, which holds every shortcut. Making it also applies the switches that were remembered.
class MainMenu : public QMenu {
    Q_OBJECT
public:
    /// `alerts` is null unless the window is on a live machine.
    MainMenu(MainWindow& window, ExperimentsTab& experiments, AlertCenter* alerts);

    [[nodiscard]] const MainActions& mainActions() const { return actions_; }

private:
    void addFileMenu();
    void addViewMenu();
    void addTimeMenu();
    void addPanelCommands(QMenu& menu);
    void addOwnCost(const LiveFeed& feed);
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
