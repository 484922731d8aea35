#pragma once

#include "base/document.h"

#include <QTextEdit>

namespace turboscope {

/// One section as a card, whose text can be selected and copied. It never scrolls.
class FactCard : public QTextEdit {
public:
    FactCard();

    void display(const Section& section);
    /// Lays the text out for that width, and returns the height that it needs.
    int fitTo(int width);

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    QString html_;
};

} // namespace turboscope
