#include "report/checkup/wrapped_text.h"

#include "base/text.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QRegularExpression>

namespace turboscope {
namespace {

/// How much of the start of a word fits; at least one character.
qsizetype fittingLength(const TextPen& pen, const QString& word, double width) {
    qsizetype length = 1;
    while (length < word.size() && (word[length].isLowSurrogate() || pen.width(word.left(length + 1)) <= width)) {
        ++length;
    }
    return length;
}

} // namespace

TextRun::TextRun(std::string_view words, const QColor& ink, bool isBold)
    : text(qs(printable(replaceAll(std::string(words), "\n", " "))).simplified()), colour(ink), bold(isBold) {
    constexpr qsizetype longest = 2000; // Or a file could ask for a page of any height.
    if (text.size() > longest) {
        text = text.left(longest) + u'…';
    }
}

WrappedText::WrappedText(std::vector<TextRun> runs, double size, double width)
    : runs_(std::move(runs)), size_(size), plain_(scaledFont(size)), bold_(scaledFont(size, true)) {
    std::erase_if(runs_, [](const TextRun& run) { return run.text.isEmpty(); });
    for (std::size_t run = 0; run < runs_.size(); ++run) {
        flow(run, width);
    }
}

void WrappedText::flow(std::size_t run, double width) {
    // "P 2" and "125 W" stay whole.
    static const QRegularExpression breakableBlank(R"((?<!\b[PE]) (?!(?:[GM]Hz|W|°C|[mnµ]?s)\b))");
    const TextPen& pen = penOf(run);
    Piece piece{.run = run};
    if (!pieces_.empty()) {
        const Piece& last = pieces_.back();
        piece.x = last.x + penOf(last.run).width(last.text + ' ') + 1;
        piece.line = last.line;
    }
    const auto endLine = [&] {
        const int next = piece.line + 1;
        pieces_.push_back(std::exchange(piece, {.run = run, .line = next}));
    };
    for (QString word : runs_[run].text.split(breakableBlank)) {
        const QString longer = piece.text.isEmpty() ? word : piece.text + ' ' + word;
        if (piece.x + pen.width(longer) <= width) {
            piece.text = longer;
            continue;
        }
        if (piece.x > 0 || !piece.text.isEmpty()) {
            endLine();
        }
        while (word.size() > 2 && pen.width(word) > width) {
            piece.text = word.left(fittingLength(pen, word, width));
            word.remove(0, piece.text.size());
            endLine();
        }
        piece.text = word;
    }
    pieces_.push_back(piece);
}

int WrappedText::height() const {
    return pieces_.empty() ? 0 : qRound((pieces_.back().line + 1) * pitch());
}

void WrappedText::paint(QPainter& painter, QPointF topLeft) const {
    for (const Piece& piece : pieces_) {
        penOf(piece.run).write(painter, topLeft + QPointF(piece.x, (piece.line + 0.5) * pitch()), piece.text,
                               runs_[piece.run].colour);
    }
}

QString WrappedText::html() const {
    QStringList spans;
    for (const TextRun& run : runs_) {
        spans << QString(R"(<%1 style="color: %2">%3</%1>)")
                     .arg(run.bold ? "b" : "span", run.colour.name(), run.text.toHtmlEscaped());
    }
    return QString(R"(<p style="font-size: %1em">%2</p>)").arg(QString::number(size_, 'f', 2), spans.join(' '));
}

} // namespace turboscope
