#include "monitor/side/waker_panel.h"

#include "base/quantities.h"
#include "monitor/side/bar_table.h"
#include "samples/format/waker_formats.h"
#include "samples/format/waker_tables.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QLabel>
#include <QPushButton>

namespace turboscope {
namespace {

QColor colourOfWaker(const WakeCause& cause) {
    if (cause.kind == WakeKind::Unknown || cause.kind == WakeKind::Other) {
        return withAlpha(theme().muted, 0.55);
    }
    // By what the user can do about it: move a program, move a device's interrupt, or little.
    if (cause.pid != 0) {
        return theme().series(0);
    }
    return theme().series(cause.kind == WakeKind::Interrupt ? 1 : 2);
}

} // namespace

WakerPanel::WakerPanel(const ViewContext& context)
    : feed_(context.feed), view_(context.view), live_(context.live), title_(makeLabel({}, "heading", true)),
      unlock_(makeButton(tr("Unlock"), "unlockWakers",
                         tr("With your password, each wake-up is traced instead of estimated."))),
      note_(makeLabel({}, "muted", true)), causes_(new BarTable(tr("Wakers"))), sleeps_(new BarTable(tr("Sleeps"))) {
    title_->setObjectName("wakerTitle");
    note_->setObjectName("wakerNote");
    causes_->setObjectName("wakerCauses");
    causes_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* head = makeRow(nullptr, {{title_, 1}, unlock_});
    makeColumn(this, {head, note_, {causes_, 1}, sleeps_}, {.margins = {9, 0, 9, 2}, .spacing = 4});
    note_->setFont(smallFont());
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    unlock_->hide();
    connect(unlock_, &QPushButton::clicked, this, [this] { live_->whatIf.authenticate(); });
}

WakersPtr WakerPanel::wakersInView(const History& history) const {
    if (!showsPresent()) {
        return wakersOver(history.within(view_.markedOrVisible()));
    }
    // The last few seconds; and longer where the counts of many threads are read seldom, so that the list stays.
    const SamplePtr latest = history.latest();
    if (!latest) {
        return nullptr;
    }
    for (const double recentS : {3.0, 15.0}) {
        const double fromS = std::max(latest->timeS - std::max(recentS, latest->durationS), countedFromS_);
        if (WakersPtr wakers = wakersOver(history.within({fromS}))) {
            return wakers;
        }
    }
    return nullptr;
}

void WakerPanel::setCounting(bool counting) {
    if (live_ != nullptr && counting != std::exchange(counting_, counting)) {
        live_->feed.wantWakers(counting);
        countedFromS_ = feed_.timeline().history.extent().toS;
        display();
    }
}

void WakerPanel::display() {
    const Timeline& timeline = feed_.timeline();
    const Machine& machine = *timeline.machine;
    const WakersPtr wakers = wakersInView(timeline.history);
    unlock_->setVisible(wakers && wakers->method == WakerMethod::Counts && live_ != nullptr &&
                        !live_->session.readOnly() && !machine.privileged && !machine.simulated() &&
                        machine.platform == Platform::Linux);
    if (!wakers) {
        title_->setText(showsPresent() ? tr("Counting the wake-ups") : tr("No wakers were recorded for this time"));
        note_->setText(
            live_ != nullptr
                ? tr("Wakers are counted while this page is open.")
                : tr("Run turboscope-cli wakers on that machine, or make a recording with record --wakers."));
        causes_->display({}, {});
        sleeps_->display({}, {});
        return;
    }
    const CpuWakers sum = sumOfWakers(*wakers, view_.cpus(), 1);
    title_->setText(qs(wakersTitle(machine, *wakers, view_.cpus())));
    note_->setText(qs(describeWakerMethod(machine, *wakers, view_.cpus())) +
                   (sum.wakeUpsPerS == 0 ? tr(" No sleep ended: a CPU that is always busy has none.") : QString()));
    displaySleeps(machine, sum);
    layout()->activate();
    displayCauses(*wakers, sum.wakeUpsPerS);
}

void WakerPanel::displayCauses(const Wakers& wakers, double wakeUpsPerS) {
    const std::vector<WakerRow> rows = wakerRows(wakers, view_.cpus(), causes_->rowsThatFit(causes_->height()));
    const double allPerS = knownOr(wakeUpsPerS, maxOf(rows, &WakerRow::perS));
    causes_->display(
        narrowWakersTable(rows), mapped(rows, [&](const WakerRow& row) {
            return BarTable::Bar{std::min(row.perS / allPerS, 1.0), colourOfWaker(row.cause), qs(row.detail)};
        }));
}

void WakerPanel::displaySleeps(const Machine& machine, const CpuWakers& sum) {
    std::vector<BarTable::Bar> bars;
    const Strings& names = machine.idleStates;
    for (const StateSleeps& sleeps : sum.sleeps) {
        const auto depth = static_cast<std::size_t>(std::ranges::find(names, sleeps.state) - names.begin());
        bars.push_back({knownOr(sleeps.perS / sum.wakeUpsPerS, 0),
                        depth < names.size() ? theme().sleep(depth, names.size()) : theme().accent});
    }
    Table table = sleepsTable(sum);
    // The column has room for a state's rate and its mean sleep.
    constexpr std::size_t shownColumns = 3;
    for (; table.header.size() > shownColumns; table.header.pop_back()) {
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            bars[row].detail.prepend(qs(table.header.back() + ": " + table.rows[row].back() + '\n'));
            table.rows[row].pop_back();
        }
    }
    table.header.front() = "State";
    // In a low window the causes come first, and the states that are entered least give up their rows.
    const std::size_t room = sum.causes.empty() ? 0 : sleeps_->rowsThatFit(height() / 3);
    while (bars.size() > room) {
        const auto least = std::ranges::min_element(bars, {}, &BarTable::Bar::fraction);
        table.rows.erase(table.rows.begin() + (least - bars.begin()));
        bars.erase(least);
    }
    sleeps_->setFixedHeight(bars.empty() ? 0 : sleeps_->heightForRows(bars.size()));
    sleeps_->display(std::move(table), std::move(bars));
}

} // namespace turboscope
