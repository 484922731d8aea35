#include "monitor/side/side_panel.h"

#include "experiment/run/what_if.h"
#include "monitor/monitor_model.h"
#include "monitor/side/chip_map.h"
#include "monitor/side/incident_list.h"
#include "monitor/side/span_facts.h"
#include "monitor/side/waker_panel.h"
#include "monitor/side/why_panel.h"
#include "style/layouts.h"
#include "style/widgets.h"
#include "what_if/what_if_panel.h"

#include <QPushButton>
#include <QTabBar>

namespace turboscope {

SidePanel::SidePanel(const ViewContext& context)
    : context_(context), chip_(new ChipMap(context, ChipMap::Heading::Shown)), pages_(new Card), tabs_(new QTabBar),
      incidents_(new IncidentList(context)), facts_(new SpanFacts), wakers_(new WakerPanel(context)) {
    nameWidget(*tabs_, "sidePages", tr("Side panel"));
    tabs_->setExpanding(false);
    tabs_->setUsesScrollButtons(false);
    tabs_->setDrawBase(false);
    tabs_->addTab(tr("Incidents"));
    tabs_->addTab(tr("Wakers"));
    auto* close = makeButton("×", "closePanel", tr("Close the side panel. The Panel button brings it back."));
    close->setAccessibleName(tr("Close the side panel"));
    close->setFlat(true);
    auto* column = makeColumn(
        pages_, {makeRow(nullptr, {tabs_, spareRoom, close}, {.spacing = 0}), {incidents_, 1}, facts_, {wakers_, 1}},
        {.margins = {4, 4, 4, 6}, .spacing = 4});
    if (context.live != nullptr && !context.live->session.readOnly()) {
        tabs_->addTab(tr("What if"));
        whatIf_ = new WhatIfPanel(*context.live, context.view);
        column->addWidget(whatIf_, 1);
        connect(whatIf_, &WhatIfPanel::resultRequested, this, &SidePanel::resultRequested);
        connect(&context.live->whatIf, &WhatIf::changed, this, &SidePanel::followWhatIf);
    }
    makeColumn(this, {chip_, {pages_, 1}}, {.spacing = cardGap});
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Ignored);
    connect(tabs_, &QTabBar::currentChanged, this, &SidePanel::arrange);
    connect(close, &QPushButton::clicked, this, [this] { setOpen(false); });
    arrange();
}

/// What that page has to tell must not be missed while another is in front.
void SidePanel::followWhatIf() {
    const WhatIf& whatIf = context_.live->whatIf;
    const std::size_t count = changesThatDiffer(whatIf.changes()).size();
    tabs_->setTabText(static_cast<int>(SidePage::WhatIf), count > 0 ? tr("What if (%1)").arg(count) : tr("What if"));
    const QString notice = whatIf.working() ? QString() : whatIf.notice();
    if (notice != std::exchange(toldNotice_, notice) && !notice.isEmpty() && !whatIf_->isVisible()) {
        Q_EMIT message(notice);
    }
}

bool SidePanel::shows(SidePage page) const {
    return open_ && !why_ && tabs_->currentIndex() == static_cast<int>(page);
}

void SidePanel::arrange() {
    // The knobs and the wakers need height more than the map does, and the lanes select cores too.
    const int line = fontMetrics().height();
    const std::array linesOfPage{7, 21, 30};
    const int chipRoom = std::min(height() * 46 / 100, height() - linesOfPage.at(tabs_->currentIndex()) * line);
    const bool withChip = !why_ && (chipRoom >= 7 * line || shows(SidePage::Incidents));
    if (withChip) {
        chip_->setMostHeight(std::max(chipRoom, 7 * line));
    }
    std::vector<std::pair<QWidget*, bool>> parts{{chip_, withChip},
                                                 {incidents_, shows(SidePage::Incidents)},
                                                 {facts_, shows(SidePage::Incidents) && !facts_->isHidden()},
                                                 {wakers_, shows(SidePage::Wakers)},
                                                 {whatIf_, shows(SidePage::WhatIf)},
                                                 {pages_, !why_},
                                                 {whyPanel_, why_}};
    std::ranges::stable_partition(parts, [](const auto& part) { return !part.second; });
    for (const auto& [part, shown] : parts) {
        if (part != nullptr) {
            part->setVisible(shown);
        }
    }
    wakers_->setCounting(shows(SidePage::Wakers));
    if (parentWidget() != nullptr) {
        setVisible(isOpen());
    }
    Q_EMIT arranged();
}

void SidePanel::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void SidePanel::setOpen(bool open) {
    open_ = open;
    why_ = false;
    arrange();
}

void SidePanel::showPage(SidePage page) {
    tabs_->setCurrentIndex(static_cast<int>(page));
    setOpen(true);
}

void SidePanel::showWhy(bool show) {
    if (show && whyPanel_ == nullptr) {
        whyPanel_ = new WhyPanel(context_);
        layout()->addWidget(whyPanel_);
        connect(whyPanel_, &WhyPanel::closeRequested, this, [this] { showWhy(false); });
        connect(whyPanel_, &WhyPanel::ratedClockEntered, this, &SidePanel::ratedClockEntered);
    }
    why_ = show;
    arrange();
    displaySpan();
}

void SidePanel::display() {
    chip_->display();
    if (shows(SidePage::Incidents)) {
        incidents_->display();
        facts_->display(context_.model->picture());
        facts_->setVisible(pages_->height() - incidents_->y() - facts_->height() - cardGap >=
                           incidents_->wantedHeight());
    }
    if (whatIf_ != nullptr) {
        whatIf_->displayEffect();
    }
}

void SidePanel::displaySpan() {
    chip_->display();
    if (why_) {
        whyPanel_->display();
    } else if (shows(SidePage::Wakers)) {
        wakers_->display();
    }
}

} // namespace turboscope
