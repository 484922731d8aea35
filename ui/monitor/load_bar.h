#pragma once

#include "state/running_loads.h"
#include "state/view_state.h"

#include <QWidget>

class QBoxLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QSpinBox;

namespace turboscope {

class FittingLabel;

/// The buttons that load the selected cores, with what runs and how fast, and the user's command with its output.
class LoadBar : public QWidget {
    Q_OBJECT
public:
    LoadBar(RunningLoads& loads, const Feed& feed, ViewState& view);

    /// On the selected cores.
    void startWorkload(const std::string& name);
    /// The workloads that have a button.
    [[nodiscard]] static std::span<const Workload> workloads() { return builtInWorkloads().first(6); }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { refresh(); }

private:
    QWidget* makeCommandBox();
    [[nodiscard]] CpuSet targets() const;
    void start(LoadSpec spec);
    void showStatus(const QStringList& texts);
    void refresh();

    RunningLoads& loads_;
    const Feed& feed_;
    ViewState& view_;
    QLabel* target_;
    FittingLabel* status_;
    QBoxLayout* buttons_;
    QSpinBox* duty_;
    QPushButton* stop_;
    QLineEdit* command_;
    QPlainTextEdit* output_;
};

} // namespace turboscope
