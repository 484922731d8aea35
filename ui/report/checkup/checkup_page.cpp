#include "report/checkup/checkup_page.h"

#include "base/quantities.h"
#include "experiment/results/saved_results.h"
#include "machine/summary.h"
#include "report/checkup/chart_cards.h"
#include "report/checkup/part_tiles.h"
#include "report/checkup/wrapped_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// The width that the page's type is sized for.
constexpr int usualPageWidth = 1100;

int marginFor(int width) {
    return std::clamp(width / 40, 16, 28);
}

/// Places blocks from the top down.
class BlockStack {
public:
    BlockStack(int width, double scale)
        : left_(marginFor(width)), room_(width - 2 * left_), y_(left_ - 8), scale_(scale) {}

    [[nodiscard]] int room() const { return room_; }
    void skip(int pixels) { y_ += qRound(pixels * scale_); }

    void addText(std::vector<TextRun> runs, double size) {
        const WrappedText text(std::move(runs), size * scale_, room_);
        if (text.height() > 0) {
            blocks.push_back({{left_, y_, room_, text.height()},
                              [text](QPainter& painter, const QRect& area) { text.paint(painter, area.topLeft()); },
                              text.html()});
            y_ += text.height();
            skip(3);
        }
    }

    /// Every row is filled. Where the blocks do not come out even, the first rows have fewer and wider ones.
    void addGrid(int count, int mostColumns, const std::function<PageBlock(int index, int width)>& make) {
        for (int index = 0, rows = (count + mostColumns - 1) / mostColumns; rows > 0; --rows) {
            const int columns = (count - index) / rows;
            const auto edge = [&](int column) { return left_ + column * (room_ + cardGap) / columns; };
            int height = 0;
            for (int column = 0; column < columns; ++column) {
                const int width = edge(column + 1) - edge(column) - cardGap;
                PageBlock& block = blocks.emplace_back(make(index++, width));
                block.area = {edge(column), y_, width, block.area.height()};
                height = std::max(height, block.area.height());
            }
            for (PageBlock& block : std::span(blocks).last(columns)) {
                block.area.setHeight(height);
            }
            y_ += height + cardGap;
        }
    }

    [[nodiscard]] int columnsOf(int leastWidth) const { return static_cast<int>(room_ / (leastWidth * scale_)); }

    std::vector<PageBlock> blocks;

private:
    int left_;
    int room_;
    int y_;
    double scale_;
};

std::string dottedList(Strings facts) {
    std::erase(facts, "");
    return join(facts, " · ");
}

/// What was checked, and when, but for what the side's name says.
std::string factsOfSide(const Checkup& checkup, const std::string& name, bool nameMachine) {
    Strings facts{checkup.label, nameMachine ? machineTitle(*checkup.machine) : "", topologySummary(*checkup.machine),
                  localTimeText(checkup.startedS)};
    std::erase(facts, name);
    return (name.empty() ? "" : "· ") + dottedList(facts);
}

void addPageHead(BlockStack& stack, const PageContext& page, const CheckupComparison& comparison,
                 const PageHead& head) {
    const std::string& title = head.title.empty() ? comparison.title : head.title;
    stack.addText({{title, theme().text, true}}, comparison.sameMachine ? 1.8 : 1.45);
    stack.addText({{comparison.headline, theme().text}}, 1.16);
    for (std::size_t i = 0; i < page.sides.size(); ++i) {
        const PageSide& side = page.sides[i];
        const std::string name = page.paired() ? comparison.sides[i].name : "";
        // Under a user's title too, a simulated machine must be called so.
        const bool nameMachine = title != comparison.title || (!comparison.sameMachine && !side.checkup.label.empty());
        const bool lettered = side.name != printable(name);
        stack.addText({{lettered ? side.name + ": " + name : name, side.colour, true},
                       {factsOfSide(side.checkup, name, nameMachine), theme().muted}},
                      0.92);
    }
    Strings notes = page.paired() ? Strings() : comparison.notes;
    append(notes, head.notes);
    for (const std::string& note : notes) {
        stack.addText({{note, theme().text}}, 1);
    }
    stack.skip(8);
}

/// Those that any side asked for, with what people ask first at the top.
std::vector<Part> partsOnPage(const PageContext& page) {
    std::vector<Part> parts{Part::OneCore, Part::AllCores, Part::Sustained,  Part::Ramp,   Part::Idle,
                            Part::Ladder,  Part::Vector,   Part::Efficiency, Part::Latency};
    std::erase_if(parts, [&](Part part) {
        return std::ranges::none_of(page.sides, [&](const PageSide& side) { return side.verdict.find(part); });
    });
    return parts;
}

/// Of each part that could be better. The tiles say why a part is not judged, so those share one card of advice.
std::vector<AdviceWords> adviceOfSide(const PageContext& page, const PageSide& side) {
    std::vector<AdviceWords> cards;
    Strings unjudged;
    for (const Part part : partsOnPage(page)) {
        const PartVerdict* verdict = page.awaits(part) ? nullptr : side.verdict.find(part);
        if (verdict != nullptr && verdict->grade == Grade::CouldBeBetter) {
            cards.push_back({verdict->grade, verdict->title, verdict->summary, verdict->advice.text(), part});
        } else if (verdict != nullptr && verdict->grade == Grade::NotJudged && !verdict->advice.text().empty()) {
            addOnce(unjudged, verdict->advice.text());
        }
    }
    // A sentence that followed a command would read as a part of it.
    std::ranges::stable_sort(unjudged, {}, [](const std::string& advice) { return !advice.ends_with('.'); });
    if (!unjudged.empty()) {
        cards.push_back({Grade::NotJudged, capitalized(gradeWords.of(Grade::NotJudged)), join(unjudged, " ")});
    }
    return cards;
}

void addAdvice(BlockStack& stack, const PageContext& page) {
    const auto cards = mapped(page.sides, [&](const PageSide& side) { return adviceOfSide(page, side); });
    for (std::size_t side = 0; side < cards.size(); ++side) {
        for (const AdviceWords& words : cards[side]) {
            const bool shared =
                std::ranges::count(cards.front(), words) > 0 && std::ranges::count(cards.back(), words) > 0;
            if (!shared || side == 0) {
                stack.addGrid(1, 1, [&](int /*index*/, int width) {
                    return adviceCard(page, words, shared ? nullptr : &page.sides[side], width);
                });
            }
        }
    }
}

/// Once where the sides agree, and else for each by its name.
void addForEachSide(BlockStack& stack, const PageContext& page, std::string_view opening, const QColor& colour,
                    const std::function<std::string(const CheckupVerdict&)>& wordsOf) {
    const bool alike = wordsOf(page.sides.front().verdict) == wordsOf(page.sides.back().verdict);
    for (const PageSide& side : std::span(page.sides).first(alike ? 1 : page.sides.size())) {
        stack.addText({{alike ? "" : side.name + ":", side.colour, true},
                       {opening, theme().muted},
                       {wordsOf(side.verdict), colour}},
                      0.92);
    }
}

void addPageFoot(BlockStack& stack, const PageContext& page, const Strings& notes, const std::string& host) {
    stack.skip(6);
    stack.addText(mapped(notes, [](const std::string& note) { return TextRun(note, theme().text); }), 0.92);
    addForEachSide(stack, page, "", theme().muted, &CheckupVerdict::conditions);
    addForEachSide(stack, page, "To repeat it:", theme().text,
                   [](const CheckupVerdict& verdict) { return join(verdict.command, " "); });
    stack.skip(5);
    std::vector<TextRun> method;
    for (const Part part : partsOnPage(page)) {
        if (page.awaits(part) ||
            std::ranges::any_of(page.sides, [&](const PageSide& side) { return side.checkup.has(part); })) {
            method.emplace_back(std::string(titleOf(part)) + ".", theme().muted, true);
            method.emplace_back(methodOf(part), theme().muted);
        }
    }
    stack.addText(std::move(method), 0.78);
    stack.addText({{dottedList({host, "Turboscope " TURBOSCOPE_VERSION}), theme().muted}}, 0.78);
}

} // namespace

CheckupPage::CheckupPage(CheckupComparison comparison, std::optional<Part> running, PageHead head)
    : comparison_(std::move(comparison)), running_(running), head_(std::move(head)) {}

std::vector<PageBlock> CheckupPage::blocksFor(int width) const {
    if (comparison_.sides.empty()) {
        return {};
    }
    const PageContext page(comparison_, running_, typeScaleFor(width, usualPageWidth));
    BlockStack stack(std::max(width, narrowest), page.scale);
    addPageHead(stack, page, comparison_, head_);

    const std::vector<Part> parts = partsOnPage(page);
    const int tileColumns =
        page.paired() ? std::clamp(stack.columnsOf(340), 2, 3) : std::clamp(stack.columnsOf(250), 3, 5);
    stack.addGrid(static_cast<int>(parts.size()), tileColumns,
                  [&](int index, int room) { return partTile(page, parts[index], room); });
    stack.skip(6);
    const std::vector<PageBlock> charts = chartCards(page);
    stack.addGrid(static_cast<int>(charts.size()), std::clamp(stack.columnsOf(440), 2, 3),
                  [&](int index, int /*room*/) { return charts[index]; });
    stack.skip(6);
    addAdvice(stack, page);
    addPageFoot(stack, page, page.paired() ? comparison_.notes : Strings(), head_.host);
    return std::move(stack.blocks);
}

int CheckupPage::heightFor(int width) const {
    const std::vector<PageBlock> blocks = blocksFor(width);
    return blocks.empty() ? 0 : blocks.back().area.bottom() + marginFor(width) - 6;
}

void CheckupPage::paint(QPainter& painter, const QRect& area) const {
    painter.save();
    painter.fillRect(area, theme().window);
    for (const PageBlock& block : blocksFor(area.width())) {
        block.paint(painter, block.area.translated(area.topLeft()));
    }
    painter.restore();
}

std::optional<Part> CheckupPage::partAt(const QRect& area, QPoint point) const {
    for (const PageBlock& block : blocksFor(area.width())) {
        if (block.area.contains(point - area.topLeft())) {
            return block.part;
        }
    }
    return std::nullopt;
}

} // namespace turboscope
