#include "monitor/side/side_panel.h"

#include "experiment/run/what_if.h"
#include "explain/sleep/sleep_depth.h"
#include "monitor/monitor_model.h"
#include "monitor/programs/program_panel.h"
#include "monitor/side/chip_map.h"
#include "monitor/side/incident_list.h"
#include "monitor/side/span_facts.h"
#include "monitor/side/waker_panel.h"
#include "monitor/side/why_panel.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"
#include "what_if/device_group.h"
#include "what_if/what_if_panel.h"

#include <QPushButton>
#include <QTabBar>

namespace turboscope {
namespace {

/// Its tabs move closer together where the panel is narrow.
class SnugTabBar : public QTabBar {
public:
    SnugTabBar() { setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed); }

protected:
    [[nodiscard]] QSize tabSizeHint(int index) const override {
        constexpr int usualPadding = 20;
        const QFontMetrics bold(scaledFont(1, true));
        int spare = width();
        for (int tab = 0; tab < count(); ++tab) {
            spare -= bold.horizontalAdvance(tabText(tab));
        }
        return {bold.horizontalAdvance(tabText(index)) + std::clamp(spare / count(), 0, usualPadding),
                QTabBar::tabSizeHint(index).height()};
    }
    [[nodiscard]] QSize minimumTabSizeHint(int index) const override { return tabSizeHint(index); }
};

} // namespace

SidePanel::SidePanel(const ViewContext& context)
    : context_(context), chip_(new ChipMap(context, ChipMap::Heading::Shown)), pages_(new Card), tabs_(new SnugTabBar),
      programs_(new ProgramPanel(context)), incidents_(new IncidentList(context)), facts_(new SpanFacts),
      wakers_(new WakerPanel(context)) {
    nameWidget(*tabs_, "sidePages", tr("Side panel"));
    tabs_->setExpanding(false);
    tabs_->setUsesScrollButtons(false);
    tabs_->setDrawBase(false);
    tabs_->addTab(tr("Programs"));
    tabs_->addTab(tr("Incidents"));
    tabs_->addTab(tr("Wakers"));
    auto* close = makeButton("×", "closePanel", tr("Close the side panel. The Panel button brings it back."));
    close->setAccessibleName(tr("Close the side panel"));
    close->setFlat(true);
    auto* column = makeColumn(
        pages_,
        {makeRow(nullptr, {{tabs_, 1}, close}, {.spacing = 0}), {programs_, 1}, {incidents_, 1}, facts_, {wakers_, 1}},
        {.margins = {4, 4, 4, 6}, .spacing = 4});
    if (context.live != nullptr && !context.live->session.readOnly()) {
        tabs_->addTab(tr("What if"));
        whatIf_ = new WhatIfPanel(*context.live, context.view);
        column->addWidget(whatIf_, 1);
        connect(whatIf_, &WhatIfPanel::resultRequested, this, &SidePanel::resultRequested);
        connect(&whatIf_->devices(), &DeviceGroup::searchRequested, this, &SidePanel::idleSearchRequested);
        connect(&context.live->whatIf, &WhatIf::changed, this, &SidePanel::followWhatIf);
    }
    if (context.live != nullptr) {
        connect(&context.live->pinning, &ProgramPinning::changed, this, &SidePanel::followPinning);
    }
    connect(programs_, &ProgramPanel::timingRequested, this, &SidePanel::timingRequested);
    connect(programs_, &ProgramPanel::rearranged, this, &SidePanel::arrange);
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

void SidePanel::followPinning() {
    const QString& notice = context_.live->pinning.notice();
    if (notice != std::exchange(toldPinNotice_, notice) && !notice.isEmpty() && !programs_->isVisible()) {
        Q_EMIT message(notice);
    }
}

bool SidePanel::shows(SidePage page) const {
    return open_ && !why_ && tabs_->currentIndex() == static_cast<int>(page);
}

void SidePanel::arrange() {
    // The knobs and the wakers need height more than the map does, and the lanes select cores too.
    const int line = fontMetrics().height();
    const int aroundPage = tabs_->sizeHint().height() + 14 + cardGap;
    const std::array heightOfPage{aroundPage + programs_->wantedHeight(), 7 * line, 21 * line, 30 * line};
    const int chipRoom = std::min(height() * 46 / 100, height() - heightOfPage.at(tabs_->currentIndex()));
    const bool withChip = !why_ && (chipRoom >= 7 * line || shows(SidePage::Incidents) ||
                                    (shows(SidePage::Programs) && !programs_->tellsOfPin()));
    if (withChip) {
        chip_->setMostHeight(std::max(chipRoom, 7 * line));
    }
    std::vector<std::pair<QWidget*, bool>> parts{{chip_, withChip},
                                                 {programs_, shows(SidePage::Programs)},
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

void SidePanel::tryDevice(const DeviceGate& gate) {
    showPage(SidePage::WhatIf);
    displaySpan();
    whatIf_->devices().tryOut(gate);
}

void SidePanel::showWhy(bool show) {
    if (show && whyPanel_ == nullptr) {
        whyPanel_ = new WhyPanel(context_);
        layout()->addWidget(whyPanel_);
        connect(whyPanel_, &WhyPanel::closeRequested, this, [this] { showWhy(false); });
        connect(whyPanel_, &WhyPanel::ratedClockEntered, this, &SidePanel::ratedClockEntered);
        connect(whyPanel_, &WhyPanel::idleSearchRequested, this, &SidePanel::idleSearchRequested);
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
    } else if (shows(SidePage::Programs)) {
        programs_->display();
    } else if (shows(SidePage::Wakers)) {
        wakers_->display();
    } else if (const auto& sleep = context_.model->explanation().sleep;
               sleep && shows(SidePage::WhatIf) && whatIf_ != nullptr) {
        whatIf_->devices().setSuspects(sleep->suspects); // They stay through a burst of work.
    }
}

} // namespace turboscope
