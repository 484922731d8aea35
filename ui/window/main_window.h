#pragma once

#include "experiment/compare/comparison.h"
#include "explain/alerts.h"
#include "monitor/views/core_views.h"
#include "report/report_dialog.h"
#include "session/ssh_command.h"
#include "state/live_machine.h"
#include "state/view_state.h"

#include <QMainWindow>

class QComboBox;
class QProgressBar;
class QTabWidget;

namespace turboscope {

class CompactStrip;
class ExperimentsTab;
class FittingLabel;
class MonitorTab;
class SectionView;
class TrayIcon;

struct WindowOptions {
    std::optional<double> intervalS;
    bool remembers = true; ///< Reads and keeps the user's layout and choices.
};

/// A window on one machine or on one file.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    enum class Tab { Monitor, Experiments, Machine };

    MainWindow(std::unique_ptr<Session> session, const WindowOptions& options);
    /// With `text`, that is shown, and the path only names it.
    MainWindow(const std::string& path, const WindowOptions& options, std::optional<std::string> text = std::nullopt);
    /// Watches another machine. Throws a UsageError for a bad target.
    MainWindow(const RemoteTarget& target, const WindowOptions& options);
    /// Shows the files compared. Throws what compare() throws.
    MainWindow(ComparedFiles files, const CompareOptions& comparing, const WindowOptions& options);
    ~MainWindow() override;

    [[nodiscard]] Feed& feed() const { return live_ ? live_->feed : *stored_; }
    /// Null for a file, a capture or another machine.
    [[nodiscard]] LiveMachine* live() const { return live_.get(); }
    [[nodiscard]] ViewState& view() { return view_; }

    void showTab(Tab tab);
    void showView(CoreView view);
    /// A small window that stays on top, with the headline figures and the cause.
    void setCompact(bool compact);
    /// False if the desktop has no tray.
    bool showTrayIcon(bool show);
    void setAlertRules(const AlertRules& rules) { alertRules_ = rules; }
    /// For this run only, in place of the remembered one.
    void setRatedClock(double mhz);
    /// Of the result in the Experiments tab if that is in front; else of the marked span, or of what the charts show.
    [[nodiscard]] ReportMaker reportMaker() const;
    /// From now on it shows no names of tasks and no commands, for a screenshot.
    void hideTasks();
    void saveScreenshot(const std::string& path);

Q_SIGNALS:
    /// `failure` is empty if the whole file was read. A link that has failed for good is told here too.
    void fileRead(const QString& failure, const QString& warnings);

protected:
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool forwards) override;

private:
    void build();
    QWidget* makeHeader();
    void followFile(FileFeed& file);
    void showComparison(ComparedFiles files, const CompareOptions& comparing);
    /// Whether the file is one that `compare` takes, which is then shown.
    bool showIfNumbers(const FileFeed& file);
    void display();
    void presentSource();
    void presentCost();
    void showNotice(const QString& text);

    void addFileMenu();
    void addViewMenu();
    void addToolsMenu();
    void addWatchMenu();
    void askForSlowClock(QAction& action);
    void watchForAlerts();
    void announce(const Alert& alert);
    void revealLastAlert();
    QAction* addSwitch(QMenu& menu, const QString& text, const QString& setting, bool initially,
                       const std::function<void(bool)>& apply);
    void paste();
    void askForHost();
    void openFile(const std::string& path);
    void toggleRecording(bool on);
    void quickScreenshot();
    [[nodiscard]] QVariant remembered(const QString& key, const QVariant& fallback = {}) const;
    void remember(const QString& key, const QVariant& value) const;

    WindowOptions options_;
    std::unique_ptr<Session> session_;
    std::unique_ptr<LiveMachine> live_;
    std::unique_ptr<Feed> stored_;
    ViewState view_;
    QString fileName_;        ///< Or the other machine's host name.
    QString comparisonTitle_; ///< Where it shows compared files, and no machine.

    AlertWatch alertWatch_;
    AlertRules alertRules_;
    bool alertOnSettings_ = false;
    SettingsPtr watchedSettings_;
    QElapsedTimer sinceOwnChange_;
    Strings ownChanges_;
    TimeSpan lastAlert_;
    QPushButton* showAlert_ = nullptr;
    TrayIcon* tray_ = nullptr;
    QWidget* fullPage_ = nullptr;
    CompactStrip* compactPage_ = nullptr;
    QAction* compact_ = nullptr;
    QByteArray fullGeometry_; ///< Kept while the window is compact.

    FittingLabel* title_ = nullptr;
    FittingLabel* summary_ = nullptr;
    FittingLabel* source_ = nullptr;
    FittingLabel* message_ = nullptr;
    QLabel* cost_ = nullptr;
    QAction* pause_ = nullptr;
    QAction* record_ = nullptr;
    QAction* report_ = nullptr;
    QTabWidget* tabs_ = nullptr;
    MonitorTab* monitor_ = nullptr;
    ExperimentsTab* experiments_ = nullptr;
    SectionView* machine_ = nullptr;
    std::pair<MachinePtr, SettingsPtr> described_;
    QElapsedTimer sinceCost_;
    Cost lastCost_;
};

} // namespace turboscope
