#pragma once

#include "machine/core_groups.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace turboscope {

class FittingLabel;

/// "Pin to", with a button for each main group and one for the selected cores. Groups that do not fit share a menu.
class PinButtons : public QWidget {
    Q_OBJECT
public:
    PinButtons();
    void display(const std::vector<CoreGroup>& groups, const CpuSet& selected);

Q_SIGNALS:
    void cpusChosen(const turboscope::CpuSet& cpus);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void rebuild();
    void showWhatFits();

    std::vector<CoreGroup> groups_;
    CpuSet selected_;
    QLabel* title_;
    std::vector<QPushButton*> groupButtons_;
    QPushButton* menuButton_;
    QPushButton* selectedButton_;
    FittingLabel* hint_;
};

} // namespace turboscope
