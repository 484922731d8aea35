#pragma once

#include "monitor/side/chip_layout.h"
#include "monitor/views/monitor_view.h"
#include "picture/cell_look.h"
#include "style/painting.h"

namespace turboscope {

/// The cores by kind, cluster and L3 domain, coloured by their clocks. A click or a key selects them.
class ChipMap : public QWidget {
    Q_OBJECT
public:
    enum class Heading { Shown, Hidden };

    ChipMap(const ViewContext& context, Heading heading);

    /// It takes as much of this height as it needs.
    void setMostHeight(int height);
    void display();
    /// By CoreOrder::cores.
    [[nodiscard]] const std::vector<QRect>& cells() const { return layout_.cells; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] Pens fittingPens() const;
    void arrange();
    [[nodiscard]] std::optional<std::size_t> coreAt(QPoint point) const;
    [[nodiscard]] std::size_t neighbourOf(std::size_t core, int key) const;
    void pick(std::size_t core, Qt::KeyboardModifiers modifiers);
    /// `litPct` is its share of the chosen programs' time, and `missing` if none is chosen.
    void paintCore(QPainter& painter, const Pens& pens, SharePalette& palette, std::size_t core, const Column& column,
                   double litPct) const;
    /// What is written under a core's name and clock, from the longest wording to the shortest.
    [[nodiscard]] QStringList workOf(std::size_t core, const Column& column, double litPct) const;
    void paintSelection(QPainter& painter) const;

    ViewContext context_;
    const PictureData& data_;
    Heading heading_;
    int mostHeight_ = 200;
    MachinePtr arrangedFor_;
    ChipLayout layout_;
    std::vector<bool> favoured_;
    bool namesFit_ = true;             ///< If one does not, all cells show only their numbers.
    std::map<int, std::string> loads_; ///< By CPU, and only while the present is shown.
    std::size_t current_ = 0;
    std::size_t anchor_ = 0;
};

} // namespace turboscope
