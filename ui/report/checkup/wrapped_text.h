#pragma once

#include "style/painting.h"

#include <string_view>
#include <vector>

namespace turboscope {

struct TextRun {
    /// The words may come from a file, so they lose their control characters.
    TextRun(std::string_view words, const QColor& ink, bool isBold = false);

    QString text;
    QColor colour;
    bool bold;
};

/// Plain text, broken into lines that fit a width. A blank stands between each two runs.
class WrappedText {
public:
    /// `size` scales the application's font.
    WrappedText(std::vector<TextRun> runs, double size, double width);

    [[nodiscard]] int height() const;
    void paint(QPainter& painter, QPointF topLeft) const;
    /// The same as an escaped paragraph, for a browser to break.
    [[nodiscard]] QString html() const;

private:
    struct Piece {
        QString text;
        std::size_t run = 0;
        double x = 0;
        int line = 0;
    };

    [[nodiscard]] const TextPen& penOf(std::size_t run) const { return runs_[run].bold ? bold_ : plain_; }
    [[nodiscard]] double pitch() const { return plain_.lineHeight() + 2; }
    void flow(std::size_t run, double width);

    std::vector<TextRun> runs_;
    double size_;
    TextPen plain_;
    TextPen bold_;
    std::vector<Piece> pieces_;
};

} // namespace turboscope
