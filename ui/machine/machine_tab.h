#pragma once

#include "base/document.h"
#include "machine/settings.h"

#include <QWidget>

class QScrollArea;

namespace turboscope {

class FactCard;

/// What the machine is and how it is set, as cards in as many columns as the width has room for.
class MachineTab : public QWidget {
    Q_OBJECT
public:
    MachineTab();

    /// The cards are laid out only once the tab is seen.
    void display(const Machine& machine, const Settings& settings);

protected:
    bool event(QEvent* event) override;

private:
    void fillCards();
    void arrangeCards();

    Sections sections_;
    QScrollArea* area_;
    std::vector<FactCard*> cards_;
};

} // namespace turboscope
