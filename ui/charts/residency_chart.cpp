#include "charts/residency_chart.h"

#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {
namespace {

double shareNamed(const std::vector<ResidencyShare>& shares, const std::string& name) {
    const auto found = std::ranges::find(shares, name, &ResidencyShare::name);
    return found == shares.end() ? missing : found->pct;
}

Reading shareReading(const QColor& colour, const QString& name, double pct) {
    return {colour, name, qs(formatFixed(pct, 1)) + '%', pct};
}

} // namespace

std::vector<QColor> shareColours(const std::vector<ResidencyShare>& shares) {
    const auto isIdle = [](const ResidencyShare& share) { return share.name != "busy" && share.name != "stolen"; };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(shares, isIdle));
    std::vector<QColor> colours;
    std::size_t depth = 0;
    for (const ResidencyShare& share : shares) {
        colours.push_back(theme().state(share.name, depth, count));
        depth += isIdle(share) ? 1 : 0;
    }
    return colours;
}

bool ResidencyChart::hasData(const ChartData& frame) const {
    const IdleBasis basis = frame.machine->idleBasis;
    const bool reached = frame.has([](const Column& column) { return column.mean.reachedPct[0]; });
    switch (view_) {
    case ResidencyView::Reached: return basis != IdleBasis::Reached && reached;
    case ResidencyView::Entries: return basis == IdleBasis::Entries;
    default: break;
    }
    // Where the OS times no states, the hardware's view holds all that this one would show.
    return frame.columns.empty() || (frame.has([](const Column& column) { return column.mean.busyPct; }) &&
                                     (!reached || basis == IdleBasis::Requested || basis == IdleBasis::Reached));
}

void ResidencyChart::fill() {
    const ChartData& frame = shown();
    labelTicks(
        *plot().yAxis, [](double pct, double) { return QString::number(pct) + '%'; }, 2);
    plot().yAxis->setRange(0, 100);
    const bool stolen = std::ranges::any_of(frame.columns, [](auto& column) { return column->mean.stolenPct > 0; });
    layers_ = residencyOf(*frame.machine, CpuSample{.stolenPct = stolen ? 1 : missing}, view_);
    std::map<const Column*, std::vector<double>> tops;
    for (const auto& column : frame.columns) {
        const auto shares = residencyOf(*frame.machine, column->mean, view_);
        double top = missing;
        for (ResidencyShare& layer : layers_) {
            const double pct = shareNamed(shares, layer.name);
            layer.pct = knownOr(pct, layer.pct);
            top = known(pct) ? knownOr(top, 0) + pct : top;
            tops[column.get()].push_back(top);
        }
    }
    // Each layer is filled from the floor, the highest first, so the lower ones cover it.
    const auto colours = shareColours(layers_);
    for (std::size_t i = layers_.size(); i-- > 0;) {
        if (known(layers_[i].pct)) {
            QCPGraph& layer = addLine(Qt::NoPen);
            layer.setBrush(colours[i]);
            layer.setAntialiasedFill(false);
            plotColumns(layer, [&](const Column& column) { return tops[&column][i]; });
        }
    }
}

std::pair<QString, QString> ResidencyChart::heading() const {
    const IdleBasis basis = shown().machine->idleBasis;
    if (view_ == ResidencyView::Entries) {
        return {tr("C-states asked for"), tr("by count, not time")};
    }
    if (view_ == ResidencyView::Reached || basis == IdleBasis::Reached) {
        return {tr("C-states reached"), tr("share of time")};
    }
    return {basis == IdleBasis::Requested ? tr("C-states asked for") : tr("Busy and idle"), tr("share of time")};
}

std::vector<Reading> ResidencyChart::readingsAt(const Column& column) const {
    const auto shares = residencyOf(*shown().machine, column.mean, view_);
    const auto colours = shareColours(layers_);
    std::vector<Reading> readings;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
        if (known(layers_[i].pct)) {
            const std::string& name = layers_[i].name;
            readings.push_back(shareReading(colours[i], qs(printable(name)), shareNamed(shares, name)));
        }
    }
    for (std::size_t i = 0; view_ == ResidencyView::Reached && i < reachedPackageStates.size(); ++i) {
        if (const double pct = column.package.reachedPct[i]; known(pct)) {
            const QString name = tr("package %1 C%2").arg(column.package.package).arg(reachedPackageStates[i]);
            readings.push_back(shareReading(Qt::transparent, name, pct));
        }
    }
    return readings;
}

} // namespace turboscope
