#pragma once

#include "monitor/views/monitor_view.h"

class QMenu;
class QPushButton;

namespace turboscope {

class FittingLabel;

enum class LoadTarget { OneCore, AllCores, Selected };

/// The CPUs that a test load runs on. A second busy thread slows a core, so each gets one unless `everyThread`.
CpuSet cpusToLoad(const Machine& machine, LoadTarget target, const CpuSet& picked, bool everyThread);

/// The buttons that start and stop a test load, with what runs and how fast.
class LoadBar : public QWidget {
    Q_OBJECT
public:
    explicit LoadBar(const ViewContext& context);

    /// Does what that button does.
    void start(LoadTarget target);

Q_SIGNALS:
    void commandBoxToggled(bool shown);
    void message(const QString& text);

private:
    QMenu* makeWorkloadMenu();
    void restartRunningLoads();
    void launch(const LoadSpec& spec, const CpuSet& toFree);
    void refresh();

    RunningLoads& loads_;
    const Feed& feed_;
    const ViewState& view_;
    LoadSpec chosen_{.workload = "integer"};
    bool everyThread_ = false;
    QPushButton* selected_;
    QPushButton* workload_;
    QPushButton* stop_;
    FittingLabel* status_;
};

} // namespace turboscope
