#include "machine/machine_tab.h"

#include "knobs/machine_cards.h"
#include "machine/fact_card.h"
#include "style/layouts.h"
#include "style/painting.h"

#include <QEvent>
#include <QScrollArea>
#include <QScrollBar>

#include <numeric>

namespace turboscope {
namespace {

constexpr int pageMargin = 12;

/// Fills each column in turn up to that height. Returns how many cards each has.
std::vector<std::size_t> fillColumns(const std::vector<int>& heights, int columnHeight) {
    std::vector<std::size_t> counts;
    int room = 0;
    for (const int height : heights) {
        if (height > room) {
            counts.push_back(0);
            room = columnHeight;
        }
        room -= height + cardGap;
        ++counts.back();
    }
    return counts;
}

/// The least height at which the cards, in their order, fit so many columns.
int lowestColumnHeight(const std::vector<int>& heights, std::size_t columns) {
    int height = std::ranges::max(heights);
    while (fillColumns(heights, height).size() > columns) {
        ++height;
    }
    return height;
}

} // namespace

MachineTab::MachineTab() : area_(new QScrollArea) {
    setAccessibleName(tr("Machine"));
    area_->setFrameShape(QFrame::NoFrame);
    area_->setFocusPolicy(Qt::NoFocus);
    area_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    area_->setWidget(new QWidget);
    makeColumn(this, {area_}, {.margins = {0, 2, 0, 0}});
}

void MachineTab::display(const Machine& machine, const Settings& settings) {
    sections_ = machineCards(machine, settings);
    if (isVisible()) {
        fillCards();
    }
}

void MachineTab::fillCards() {
    for (; cards_.size() > sections_.size(); cards_.pop_back()) {
        delete cards_.back();
    }
    while (cards_.size() < sections_.size()) {
        cards_.push_back(new FactCard);
    }
    for (std::size_t i = 0; i < cards_.size(); ++i) {
        cards_[i]->display(sections_[i]);
    }
    arrangeCards();
}

/// The cards of a shorter column share what it lacks, so that all columns end level.
void MachineTab::arrangeCards() {
    if (cards_.empty()) {
        return;
    }
    const int narrowest = 22 * fontMetrics().height();
    int columns = 1;
    int cardWidth = 0;
    int pageHeight = 0;
    std::vector<int> heights;
    for (const int scrollBar : {0, area_->verticalScrollBar()->sizeHint().width()}) {
        const int room = width() - scrollBar - 2 * pageMargin + cardGap;
        columns = std::clamp(room / narrowest, 1, 3);
        cardWidth = std::min(room / columns - cardGap, 8 * narrowest / 5);
        heights = mapped(cards_, [&](FactCard* card) { return card->fitTo(cardWidth); });
        pageHeight = lowestColumnHeight(heights, columns);
        if (pageHeight + cardGap <= area_->height()) {
            break;
        }
    }
    QWidget* page = area_->widget();
    delete page->layout();
    QBoxLayout* row = makeRow(page, {}, {.margins = {pageMargin, 0, pageMargin, cardGap}, .spacing = cardGap});
    auto first = heights.begin();
    for (const std::size_t count : fillColumns(heights, pageHeight)) {
        const auto end = first + static_cast<std::ptrdiff_t>(count);
        int spare = pageHeight + cardGap - std::accumulate(first, end, cardGap * static_cast<int>(count));
        QBoxLayout* column = makeColumn(nullptr, {}, {.spacing = cardGap});
        row->addLayout(column);
        for (; first != end; ++first) {
            const int share = spare / static_cast<int>(end - first);
            spare -= share;
            FactCard* card = cards_[first - heights.begin()];
            card->setFixedSize(cardWidth, *first + share);
            column->addWidget(card);
            card->show();
        }
    }
    page->setFixedSize(row->count() * (cardWidth + cardGap) - cardGap + 2 * pageMargin, pageHeight + cardGap);
    row->activate();
}

bool MachineTab::event(QEvent* event) {
    const bool handled = QWidget::event(event);
    if (event->type() == QEvent::Show || (event->type() == QEvent::PaletteChange && isVisible())) {
        fillCards();
    } else if (event->type() == QEvent::Resize && isVisible()) {
        arrangeCards();
    }
    return handled;
}

} // namespace turboscope
