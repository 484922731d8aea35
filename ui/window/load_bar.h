#pragma once

#include "model/running_loads.h"
#include "model/view_state.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QSpinBox;

namespace turboscope {

/// The buttons that load the selected cores, with what runs and how fast, and the user's command with its output.
class LoadBar : public QWidget {
    Q_OBJECT
public:
    LoadBar(RunningLoads& loads, const Feed& feed, ViewState& view);

private:
    QWidget* makeCommandBox();
    [[nodiscard]] CpuSet targets() const;
    void start(LoadSpec spec);
    void refresh();

    RunningLoads& loads_;
    const Feed& feed_;
    ViewState& view_;
    QLabel* target_;
    QLabel* status_;
    QSpinBox* duty_;
    QPushButton* stop_;
    QLineEdit* command_;
    QPlainTextEdit* output_;
};

} // namespace turboscope
