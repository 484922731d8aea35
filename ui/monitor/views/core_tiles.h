#pragma once

#include "state/view_state.h"

#include <QWidget>

namespace turboscope {

/// A tile for each core, which selects it. Tiles shrink until all fit.
class CoreTiles : public QWidget {
    Q_OBJECT
public:
    explicit CoreTiles(ViewState& view);

    void display(MachinePtr machine, SamplePtr sample, std::map<int, std::string> loads);
    /// Of the core that holds this CPU.
    [[nodiscard]] QRect tileOf(int cpu) const;
    [[nodiscard]] QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Detail { Full, Compact, Cell };
    struct Tile {
        CpuSet cpus;
        std::size_t ordinal = 0;
        QString group;
        QRect area;
    };

    void listTiles();
    void arrange();
    [[nodiscard]] QString headingFrom(const Tile& first) const;
    int place(int columns, int tileHeight, int gap);
    void choose(std::size_t index, Qt::KeyboardModifiers modifiers);
    [[nodiscard]] std::optional<std::size_t> tileAt(QPoint point) const;
    [[nodiscard]] CpuSample figuresOf(const Tile& tile) const;
    [[nodiscard]] QString describe(const Tile& tile) const;
    /// Why the core cannot be used, or else its load.
    [[nodiscard]] QString remarkOn(const Tile& tile) const;
    void paintCard(QPainter& painter, const Tile& tile) const;
    void paintCell(QPainter& painter, const Tile& tile) const;

    ViewState& view_;
    MachinePtr machine_;
    SamplePtr sample_;
    std::map<int, std::string> loads_;
    std::vector<Tile> tiles_;
    std::vector<std::pair<int, QString>> headings_;
    Detail detail_ = Detail::Full;
    int columns_ = 1;
    std::size_t current_ = 0;
    std::size_t anchor_ = 0;
};

} // namespace turboscope
