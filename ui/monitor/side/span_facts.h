#pragma once

#include "picture/picture_data.h"

#include <QWidget>

namespace turboscope {

/// The extremes and the totals of the time in view.
class SpanFacts : public QWidget {
    Q_OBJECT
public:
    SpanFacts();
    void display(const PictureData& shown);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<std::pair<QString, QString>> facts_;
};

} // namespace turboscope
