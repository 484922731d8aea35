#include "monitor/core_tip.h"

#include "explain/span_figures.h"
#include "machine/core_groups.h"
#include "samples/format/figure_text.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"

namespace turboscope {

QString describeCoresForTip(const PictureData& data, std::size_t first, std::size_t count, const Sample* sample) {
    const Machine& machine = *data.machine;
    const CpuSet cpus = data.order.cpusOf(first, count);
    Strings lines{data.order.nameOf(first, count).toStdString() +
                  (cpus.contains(-1) ? "" : " (" + describeCpus(cpus) + ')')};
    std::vector<CoreGroup> groups = coreGroups(machine);
    std::erase_if(groups, [&](const CoreGroup& group) { return !without(cpus, group.cpus).empty(); });
    if (!groups.empty()) {
        lines.front() += ", in " + joinWithAnd(mapped(groups, &CoreGroup::name));
    }
    const auto core = sample != nullptr && count == 1 ? coreSample(machine, *sample, cpus) : std::nullopt;
    if (!core) {
        return qs(lines.front());
    }
    if (const ProgramUse* program = sample->programs ? sample->programs->busiestOn(cpus, 1) : nullptr) {
        const double pct = 100 * program->all.secondsOn(cpus) / sample->programs->durationS;
        lines.push_back("Busiest program: " + program->label() + ", " + formatFixed(pct, 0) + "% of a CPU");
    }
    std::vector<CpuSample> threads;
    std::ranges::copy_if(sample->cpus, std::back_inserter(threads),
                         [&](const CpuSample& cpu) { return cpus.contains(cpu.cpu); });
    append(lines, describeCpuFigures(threads));
    const ResidencyView asked = machine.idleBasis == IdleBasis::Entries ? ResidencyView::Entries : ResidencyView::Time;
    for (const ResidencyView view : {asked, ResidencyView::Reached}) {
        Strings shares;
        for (const ResidencyShare& share : residencyOf(machine, *core, view)) {
            if (known(share.pct) && share.name != "busy") {
                shares.push_back(share.name + ' ' + formatFigure(Unit::Percent, share.pct));
            }
        }
        if (!shares.empty()) {
            addOnce(lines, residencyCaption(machine, view) + ": " + join(shares, ", "));
        }
    }
    return qs(join(lines, "\n"));
}

} // namespace turboscope
