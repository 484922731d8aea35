#pragma once

#include "monitor/views/monitor_view.h"
#include "report/report_dialog.h"
#include "window/alert_center.h"
#include "window/preferences.h"
#include "window/subject.h"

#include <QMainWindow>

class QStackedLayout;

namespace turboscope {

class CheckupTab;
class CompactStrip;
class ExperimentsTab;
class HeaderBar;
class MainMenu;
class MonitorTab;
class MachineTab;
class StatusLine;

struct WindowOptions {
    std::optional<double> intervalS;
    bool remembers = true; ///< Reads and saves the user's layout and choices.
    bool hideTasks = false;
};

/// A window on one subject. It lays out the parts, and connects them to each other.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    /// Throws a UsageError for a bad host, and what comparing the files throws.
    MainWindow(SubjectChoice choice, const WindowOptions& options);

    [[nodiscard]] const Subject& subject() const { return subject_; }
    [[nodiscard]] Feed& feed() const { return subject_.feed(); }
    [[nodiscard]] LiveMachine* live() const { return subject_.live(); }
    [[nodiscard]] ViewState& view() { return view_; }
    [[nodiscard]] MonitorTab& monitor() const { return *monitor_; }
    [[nodiscard]] CheckupTab& checkup() const { return *checkup_; }
    [[nodiscard]] const WindowOptions& options() const { return options_; }
    [[nodiscard]] Preferences preferences() const { return {options_.remembers}; }

    void showTab(Tab tab);
    void showView(const ViewDefinition& view);
    void showNotice(const QString& text);
    /// For a live machine. It brings the tab to the front, which says why if none can start now.
    void startCheckup();
    /// A small window that stays on top, with the tiles, the cores and the verdict.
    void setCompact(bool compact);
    /// For a live machine. False if the desktop has no tray.
    bool showTrayIcon() { return alerts_->showTrayIcon(true); }
    /// Of the check-up or the result that is in front; else of the marked span, or of what the charts show.
    [[nodiscard]] ReportMaker reportMaker() const;
    /// From now on it shows no names of tasks and no commands, for a screenshot.
    void hideTasks();
    void saveScreenshot(const std::string& path);

Q_SIGNALS:
    /// `failure` is empty if the whole file was read and shown. A link that has failed for good is told here too.
    void fileRead(const QString& failure, const QString& warnings);

protected:
    bool event(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    bool focusNextPrevChild(bool forwards) override;

private:
    [[nodiscard]] CheckupTab* makeCheckupTab() const;
    void layOut();
    void connectParts();
    void restoreLayout();
    void saveLayout() const;
    void offerTabs();
    void showResults();
    void finishReading(QString failure, const QString& warnings);
    void display();
    void revealLastAlert();

    WindowOptions options_;
    Subject subject_;
    ViewState view_;
    std::optional<AlertCenter> alerts_;
    QWidget central_; ///< A member, so that its widgets go before the members above, to which they refer.
    QWidget* fullPage_;
    QStackedLayout* tabs_;
    MonitorTab* monitor_;
    CompactStrip* compactPage_;
    CheckupTab* checkup_;
    ExperimentsTab* experiments_;
    MachineTab* machine_;
    StatusLine* status_;
    MainMenu* menu_ = nullptr;
    HeaderBar* header_ = nullptr;
    QByteArray fullGeometry_; ///< To return to from the compact window.
    std::pair<MachinePtr, SettingsPtr> described_;
};

} // namespace turboscope
