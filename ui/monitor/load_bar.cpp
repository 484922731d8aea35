#include "monitor/load_bar.h"

#include "base/quantities.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QActionGroup>
#include <QMenu>
#include <QPushButton>

namespace turboscope {

CpuSet cpusToLoad(const Machine& machine, LoadTarget target, const CpuSet& picked, bool everyThread) {
    const CpuSet allowed = target == LoadTarget::Selected ? intersection(picked, machine.usable()) : machine.usable();
    std::vector<CpuSet> cores =
        mapped(machine.cores(), [&](const CpuSet& threads) { return intersection(threads, allowed); });
    std::erase(cores, CpuSet());
    if (target == LoadTarget::OneCore && !cores.empty()) {
        // The fastest; among equals, not the one that serves most interrupts.
        cores = {std::ranges::max(cores, {}, [&](const CpuSet& threads) {
            const Cpu& cpu = *machine.find(*threads.begin());
            return std::tuple(machine.kinds.size() - cpu.kind, knownOr(cpu.maxMhz, 0), knownOr(cpu.preference, 0),
                              cpu.id != 0);
        })};
    }
    CpuSet cpus;
    for (const CpuSet& threads : cores) {
        cpus.insert(threads.begin(), everyThread ? threads.end() : std::next(threads.begin()));
    }
    return cpus.empty() ? picked : cpus; // Starting a load then says why none of them can be used.
}

LoadBar::LoadBar(const ViewContext& context)
    : loads_(context.live->loads), feed_(context.feed), view_(context.view),
      selected_(
          makeButton(tr("Selected"), "loadSelected", tr("Load the cores that you have clicked on the chip map."))),
      workload_(makeButton(qs(findWorkload(chosen_.workload).title), "workload", tr("What the test load does."))),
      stop_(makeButton(tr("Stop"), "stopLoad",
                       tr("Stop the loads on the selected cores, or all loads if none runs there (Esc)."))),
      status_(new FittingLabel("muted")) {
    auto* oneCore =
        makeButton(tr("One core"), "loadOneCore", tr("Load the fastest core alone, which lets it reach max turbo."));
    auto* allCores =
        makeButton(tr("All cores"), "loadAllCores", tr("Load every core, to meet the power and heat limits."));
    workload_->setMenu(makeWorkloadMenu());
    status_->setObjectName("loadStatus");
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    status_->setIndent(4);
    auto* title = makeLabel(tr("Test load"), "heading");
    title->setContentsMargins(3, 0, 5, 0);
    makeRow(this, {title, oneCore, allCores, selected_, workload_, stop_, {status_, 1}}, {.spacing = 5});
    connect(oneCore, &QPushButton::clicked, this, [this] { start(LoadTarget::OneCore); });
    connect(allCores, &QPushButton::clicked, this, [this] { start(LoadTarget::AllCores); });
    connect(selected_, &QPushButton::clicked, this, [this] { start(LoadTarget::Selected); });
    connect(stop_, &QPushButton::clicked, this,
            [this] { loads_.stop(view_.cpus().overlaps(loads_.cpus()) ? view_.cpus() : CpuScope::all()); });
    connect(&loads_, &RunningLoads::changed, this, &LoadBar::refresh);
    connect(&view_, &ViewState::changed, this, &LoadBar::refresh);
    refresh();
}

QMenu* LoadBar::makeWorkloadMenu() {
    constexpr std::size_t workloadsWithRates = 6;
    auto* menu = new QMenu(this);
    auto* group = new QActionGroup(menu);
    menu->setToolTipsVisible(true);
    const auto offer = [&](const Workload& workload, const QString& detail, double duty) {
        QAction* action = group->addAction(menu->addAction(qs(workload.title) + detail, this, [this, &workload, duty] {
            chosen_ = {.workload = std::string(workload.name), .duty = duty};
            workload_->setText(qs(workload.title));
            restartRunningLoads();
        }));
        action->setObjectName(qs(workload.name));
        action->setToolTip(plainTip(qs(workload.description)));
        action->setCheckable(true);
        action->setChecked(workload.name == chosen_.workload);
    };
    for (const Workload& workload : builtInWorkloads().first(workloadsWithRates)) {
        if (workload.name != "bursty") {
            offer(workload,
                  workload.name == "vector" && !feed_.timeline().machine->simulated()
                      ? QString(" (%1)").arg(qs(vectorInstructions()))
                      : "",
                  1);
            continue;
        }
        for (const int pct : {10, 25, 50, 75}) {
            offer(workload, tr(", %1% busy").arg(pct), pct / 100.0);
        }
    }
    menu->addSeparator();
    menu->addAction(tr("Load every thread of a core"), this, [this](bool on) { everyThread_ = on; })
        ->setCheckable(true);
    if (!feed_.timeline().machine->simulated()) {
        QAction* command = menu->addAction(tr("Run a command of your own"), this, &LoadBar::commandBoxToggled);
        command->setObjectName("showCommand");
        command->setCheckable(true);
    }
    return menu;
}

/// With cores selected, the choice is for the next load, so that different loads can run side by side.
void LoadBar::restartRunningLoads() {
    for (const LoadSpec& running : view_.picked().empty() ? loads_.specs() : std::vector<LoadSpec>()) {
        if (running.command.empty()) {
            LoadSpec spec = chosen_;
            spec.cpus = intersection(running.cpus, feed_.timeline().machine->usable());
            launch(spec, {});
        }
    }
}

void LoadBar::start(LoadTarget target) {
    if (!isEnabled() || (target == LoadTarget::Selected && view_.picked().empty())) {
        return;
    }
    LoadSpec spec = chosen_;
    spec.cpus = cpusToLoad(*feed_.timeline().machine, target, view_.picked(), everyThread_);
    launch(spec, target == LoadTarget::Selected ? CpuSet() : without(loads_.cpus(), spec.cpus));
}

void LoadBar::launch(const LoadSpec& spec, const CpuSet& toFree) {
    try {
        loads_.stop(toFree);
        loads_.start(spec);
    } catch (const std::exception& failure) {
        Q_EMIT message(sentence(failure.what()));
    }
}

void LoadBar::refresh() {
    const Strings running = loads_.status();
    const QString all = qs(printable(join(running, " · ")));
    status_->setTexts({all, running.size() > 1 ? qs(countOf(running.size(), "load")) : all.section(": ", -1), ""});
    status_->setToolTip(plainTip(qs(join(running, "\n"))));
    selected_->setEnabled(!view_.picked().empty());
    stop_->setEnabled(!loads_.empty());
}

} // namespace turboscope
