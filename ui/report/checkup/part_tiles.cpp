#include "report/checkup/part_tiles.h"

#include "report/checkup/wrapped_text.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

constexpr int stripeWidth = 4;
constexpr int stripeToText = 17;
constexpr double detailSize = 0.92;

QColor gradeColour(Grade grade) {
    if (grade == Grade::AsExpected) {
        return theme().healthy;
    }
    return grade == Grade::CouldBeBetter ? theme().warning : theme().muted;
}

QColor stripeColour(Grade grade) {
    return grade == Grade::NotRun ? mix(theme().muted, theme().surface, 0.6) : gradeColour(grade);
}

void paintStripe(QPainter& painter, const QRect& area, const QColor& colour) {
    paintRounded(painter, QRectF(area.left(), area.top(), stripeWidth, area.height()), colour, stripeWidth / 2.0);
}

QString stripedHtml(const QColor& stripe, const QString& content) {
    return QString(R"(<div class="striped" style="border-color: %1">%2</div>)").arg(stripe.name(), content);
}

QString endsHtml(const QString& left, const QString& right) {
    return R"(<div class="ends">)" + left + right + "</div>";
}

QString remarkHtml(const TextRun& remark) {
    return WrappedText({remark}, 0.86, std::numeric_limits<double>::infinity()).html();
}

/// What a tile says of one side: a line with a name at its left and a grade at its right, and lines under that.
struct TileFace {
    WrappedText name;
    TextRun grade;
    std::vector<WrappedText> lines;
    QColor stripe;

    [[nodiscard]] int height() const { return name.height() + qRound(totalOf(lines, &WrappedText::height)); }

    void paint(QPainter& painter, const QRect& area, double scale) const {
        QPointF at(area.left() + stripeToText, area.top());
        name.paint(painter, at);
        TextPen(smallFont(false, scale))
            .write(painter, {area.right() - cardPadding + 1.0, at.y() + name.height() / 2.0}, grade.text, grade.colour,
                   Qt::AlignRight);
        at.ry() += name.height();
        for (const WrappedText& line : lines) {
            line.paint(painter, at);
            at.ry() += line.height();
        }
    }

    [[nodiscard]] QString html() const {
        QString content = endsHtml(name.html(), remarkHtml(grade));
        for (const WrappedText& line : lines) {
            content += line.html();
        }
        return stripedHtml(stripe, content);
    }
};

/// As large as fits on one line.
WrappedText tileFigure(const TextRun& figure, double size, double room) {
    const double fullWidth = TextPen(scaledFont(size, true)).width(figure.text);
    return {{figure}, size * std::clamp(0.96 * room / std::max(fullWidth, 1.0), 0.6, 1.0), room};
}

TileFace waitingFace(const PageContext& page, Part part, double room) {
    const bool now = page.running == part;
    const QColor faint = mix(theme().muted, theme().surface, 0.6);
    const PartVerdict* soFar = page.sides.front().verdict.find(part);
    const std::string figure = soFar != nullptr && soFar->grade != Grade::NotRun ? soFar->figure : "–";
    return {{{{titleOf(part), now ? theme().text : theme().muted}}, detailSize * page.scale, room},
            {page.waitingWords(part), now ? theme().accent : theme().muted},
            {tileFigure({figure, now ? theme().accent : faint, true}, 1.7 * page.scale, room)},
            now ? theme().accent : theme().raised};
}

TileFace judgedFace(const PageContext& page, const PageSide& side, Part part, double room) {
    const PartVerdict absent{.part = part, .figure = "not run", .detail = "it was not asked for"};
    const PartVerdict* found = side.verdict.find(part);
    const PartVerdict& verdict = found != nullptr ? *found : absent;
    const std::string_view gradeWord = gradeWords.of(verdict.grade);
    const TextRun grade(gradeWord == verdict.figure ? "" : gradeWord, gradeColour(verdict.grade));
    const TextRun figure(verdict.figure, verdict.grade == Grade::NotRun ? theme().muted : theme().text, true);
    const WrappedText detail({{verdict.detail, theme().muted}}, detailSize * page.scale, room);
    if (!page.paired()) {
        return {{{{verdict.title, theme().muted}}, detailSize * page.scale, room},
                grade,
                {tileFigure(figure, 1.7 * page.scale, room), detail},
                stripeColour(verdict.grade)};
    }
    return {{{{side.name, side.colour, true}}, 0.86 * page.scale, room},
            {"", {}},
            {tileFigure(figure, 1.5 * page.scale, room), {{grade}, 0.86 * page.scale, room}, detail},
            stripeColour(verdict.grade)};
}

PageBlock singleTile(const PageContext& page, Part part, int width) {
    const double room = width - stripeToText - cardPadding;
    const TileFace face =
        page.awaits(part) ? waitingFace(page, part, room) : judgedFace(page, page.sides.front(), part, room);
    const int margin = page.px(9);
    return {{0, 0, width, std::max(face.height() + 2 * margin, page.px(86))},
            [face, margin, scale = page.scale](QPainter& painter, const QRect& area) {
                paintCard(painter, area);
                paintStripe(painter, area, face.stripe);
                face.paint(painter, area.adjusted(0, margin, 0, 0), scale);
            },
            face.html(),
            {},
            part};
}

/// How the second side's main figure stands to the first's, where the two can be compared.
TextRun shiftOfPart(const PageContext& page, Part part, double room) {
    constexpr EnumNames<Shift, 4> words{{"about the same", "better", "worse", "differs"}};
    // The tiles of these parts show no single figure, so a percentage beside them would mislead.
    if (part == Part::Ladder || part == Part::Vector || part == Part::Efficiency) {
        return {"", {}};
    }
    const PartVerdict* verdict = page.sides.front().verdict.find(part);
    const ComparedFigure* figure = findBy(page.figures, &ComparedFigure::part, part);
    if (figure == nullptr || verdict == nullptr || figure->key != verdict->figures.at(0).key ||
        formatShift(*figure).empty()) {
        return {"", {}};
    }
    const std::string word(words.of(figure->shift));
    if (figure->shift == Shift::Same) {
        return {word, theme().muted};
    }
    const std::string shift = formatShift(*figure) + ", " + word;
    const std::string named = page.sides.back().name + ": " + shift;
    return {TextPen(smallFont(true, page.scale)).width(qs(named)) <= room ? named : shift, theme().text, true};
}

PageBlock pairedTile(const PageContext& page, Part part, int width) {
    constexpr int inset = 5; // The stripes stand nearer to their text than on a card's edge.
    const int half = (width - cardPadding) / 2;
    const WrappedText title({{titleOf(part), theme().text, true}}, page.scale, width - 2 * cardPadding);
    const TextRun shift = shiftOfPart(page, part, width - 2 * cardPadding - page.px(110));
    const auto faces = mapped(page.sides, [&](const PageSide& side) {
        return judgedFace(page, side, part, half - stripeToText + inset - 8);
    });
    const int margin = page.px(9);
    const int facesTop = margin + title.height() + page.px(5);
    return {{0, 0, width, facesTop + qRound(maxOf(faces, &TileFace::height, 0)) + margin + 2},
            [=, scale = page.scale](QPainter& painter, const QRect& area) {
                paintCard(painter, area);
                title.paint(painter, area.topLeft() + QPoint(cardPadding, margin));
                TextPen(smallFont(shift.bold, scale))
                    .write(painter, {area.right() - cardPadding + 1.0, area.top() + margin + title.height() / 2.0},
                           shift.text, shift.colour, Qt::AlignRight);
                QRect box(area.left() + cardPadding, area.top() + facesTop, half,
                          area.height() - facesTop - margin - 2);
                for (const TileFace& face : faces) {
                    paintStripe(painter, box, face.stripe);
                    face.paint(painter, box.translated(-inset, 0), scale);
                    box.translate(half, 0);
                }
            },
            R"(<div class="pair">)" + endsHtml(title.html(), remarkHtml(shift)) +
                endsHtml(faces.front().html(), faces.back().html()) + "</div>",
            {},
            part};
}

} // namespace

PageBlock partTile(const PageContext& page, Part part, int width) {
    return page.paired() ? pairedTile(page, part, width) : singleTile(page, part, width);
}

PageBlock adviceCard(const PageContext& page, const AdviceWords& words, const PageSide* owner, int width) {
    const double room = width - stripeToText - cardPadding;
    const WrappedText summary({owner != nullptr ? TextRun(owner->name + ":", owner->colour, true) : TextRun("", {}),
                               {words.title + ".", theme().text, true},
                               {words.summary, theme().text}},
                              page.scale, room);
    const WrappedText advice({{words.advice, theme().muted}}, page.scale, room);
    const QColor stripe = stripeColour(words.grade);
    const int margin = page.px(10);
    const int adviceTop = margin + summary.height() + (advice.height() > 0 ? page.px(3) : 0);
    return {{0, 0, width, adviceTop + advice.height() + margin},
            [=](QPainter& painter, const QRect& area) {
                paintCard(painter, area);
                paintStripe(painter, area, stripe);
                summary.paint(painter, area.topLeft() + QPoint(stripeToText, margin));
                advice.paint(painter, area.topLeft() + QPoint(stripeToText, adviceTop));
            },
            stripedHtml(stripe, summary.html() + advice.html()),
            {},
            words.part};
}

} // namespace turboscope
