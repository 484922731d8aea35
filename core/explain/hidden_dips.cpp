#include "explain/hidden_dips.h"

#include "base/quantities.h"
#include "explain/rules/rules.h"

namespace turboscope {
namespace {

/// These take a fixed toll, so they do not explain a fall from a clock at which they held already.
constexpr std::array steadyCauses{causeNamed("idle-limit"), causeNamed("wake-ups"), causeNamed("e-core"),
                                  causeNamed("active-cores"), causeNamed("slower-core")};

bool isUnexplainedDipFrom(const Stretch& dip, const Stretch& level) {
    const Explanation& low = dip.verdict();
    const Explanation& high = level.verdict();
    const double share = dip.clockMhz() / level.clockMhz();
    if (low.activity != Activity::Busy || dip.isBrief() || low.kindName != high.kindName || !(share < 1 - dipShare)) {
        return false;
    }
    const bool guessed = low.deciding == high.deciding && contains(steadyCauses, low.deciding) &&
                         (dip.deciding().likely || !known(dip.deciding().costMhz));
    // More cores at work lower the clock by design, but not by half.
    const bool noMoreWork = low.busyCores <= high.busyCores && low.activeCores <= high.activeCores;
    return (low.deciding == unknownCause || guessed) && (noMoreWork || share < 0.5);
}

void judgeAgainst(Stretch& dip, const Stretch& level) {
    Explanation verdict = dip.verdict();
    const bool knownAsFault = verdict.deciding == unknownCause && dip.heldBack();
    Finding finding = dip.deciding();
    if (!knownAsFault) {
        finding = {.remedy = whereToLookForWideGap(verdict), .costMhz = level.clockMhz() - dip.clockMhz()};
        dip.costMhz = {};
        dip.costMhz.add(finding.costMhz, dip.span.lengthS());
    }
    finding.evidence =
        fmt::format("Cause unknown: the clock dips to {} from {}, and nothing that was checked accounts for it.",
                    formatClock(dip.clockMhz()), formatClock(level.clockMhz()));
    std::erase_if(verdict.findings, [](const Finding& each) { return each.cause == unknownCause; });
    verdict.findings.insert(verdict.findings.begin(), std::move(finding));
    verdict.deciding = unknownCause;
    verdict.health = Health::HeldBack;
    dip.typical.verdict = std::make_shared<const Explanation>(std::move(verdict));
    dip.judgedByNeighbour = true;
}

template <typename Iterator>
void revealDipsAlong(Iterator stretch, const Iterator& end) {
    const Stretch* level = nullptr;
    for (; stretch != end; ++stretch) {
        if (stretch->judgedByNeighbour) {
            continue;
        }
        if (level != nullptr && isUnexplainedDipFrom(*stretch, *level)) {
            judgeAgainst(*stretch, *level);
        } else if (stretch->verdict().activity != Activity::Busy) {
            level = nullptr;
        } else if (!stretch->isBrief()) {
            level = &*stretch;
        }
    }
}

} // namespace

void revealHiddenDips(std::vector<Stretch>& stretches) {
    revealDipsAlong(stretches.begin(), stretches.end());
    revealDipsAlong(stretches.rbegin(), stretches.rend());
}

} // namespace turboscope
