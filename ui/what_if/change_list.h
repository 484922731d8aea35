#pragma once

#include "state/what_if.h"

#include <QWidget>

class QBoxLayout;
class QPushButton;

namespace turboscope {

/// The changes in force, each with its Undo. It is hidden while there is none.
class ChangeList : public QWidget {
    Q_OBJECT
public:
    explicit ChangeList(WhatIf& whatIf);
    void display();

private:
    WhatIf& whatIf_;
    QBoxLayout* rows_;
    QPushButton* undoAll_;
    QStringList listed_;
};

} // namespace turboscope
