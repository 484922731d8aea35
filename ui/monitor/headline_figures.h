#pragma once

#include "explain/explain.h"

#include <QWidget>

namespace turboscope {

/// The few figures that should read in a thumbnail. One that this machine cannot give is left out.
class HeadlineFigures : public QWidget {
    Q_OBJECT
public:
    struct Tile {
        QString caption;
        QString value;
        QStringList details; ///< The first that fits is shown beside the value.
        bool quiet = false;
        bool warns = false;

        bool operator==(const Tile&) const = default;
    };

    HeadlineFigures();

    /// `period` names the time that the figures are means of, such as "4 s marked". It is empty for the present.
    void display(const MachinePtr& described, const Explanation& explanation, const QString& period = {});
    [[nodiscard]] QSize sizeHint() const override;

Q_SIGNALS:
    void clicked();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] QFont valueFont() const;

    MachinePtr machine_;
    std::vector<CpuSet> cores_;
    std::vector<Tile> tiles_;
    QString period_;
};

} // namespace turboscope
