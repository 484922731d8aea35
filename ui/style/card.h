#pragma once

#include <QWidget>

namespace turboscope {

/// A rounded panel for other widgets.
class Card : public QWidget {
protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace turboscope
