#pragma once

#include "monitor/views/monitor_view.h"

class QLabel;

namespace turboscope {

class ProgramList;

/// Every process of the time in view, with all its figures.
class ProgramTable : public MonitorView {
    Q_OBJECT
public:
    explicit ProgramTable(const ViewContext& context);
    void displaySpan() override;
    [[nodiscard]] bool listsEveryProgram() const override { return true; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    ViewContext context_;
    // Made when it is first shown.
    QLabel* caption_ = nullptr;
    ProgramList* list_ = nullptr;
    QLabel* note_ = nullptr;
};

} // namespace turboscope
