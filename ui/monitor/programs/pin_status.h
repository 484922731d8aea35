#pragma once

#include "state/program_pinning.h"

#include <QWidget>

namespace turboscope {

class EffectTable;
class FittingLabel;

/// What is pinned, with its Undo and the table of before and after.
class PinStatus : public QWidget {
    Q_OBJECT
public:
    explicit PinStatus(ProgramPinning& pinning);
    /// It hides while nothing is pinned.
    void display(bool withEffect);

private:
    ProgramPinning& pinning_;
    FittingLabel* title_;
    EffectTable* effect_;
};

} // namespace turboscope
