#include "base/quantities.h"
#include "explain/explain.h"

#include <fmt/format.h>

namespace turboscope {

std::string Explanation::headline() const {
    const Finding& first = findings.front();
    if (first.cause == unknownCause && activity == Activity::Awaited) {
        return summary;
    }
    return fmt::format("{} {}", summary,
                       first.cause == unknownCause && activity == Activity::Idle ? first.remedy.text()
                                                                                 : first.evidence);
}

std::vector<Prose> Explanation::paragraphs() const {
    std::vector<Prose> text{summary};
    for (const Finding& finding : findings) {
        const std::string cost = finding.costMhz >= 1 && finding.cause != unknownCause
                                     ? fmt::format(" This costs up to {:.0f} MHz.", finding.costMhz)
                                     : "";
        text.push_back(finding.evidence + cost + ' ' + finding.remedy);
    }
    const bool originIsUntold = headroom.empty() && known(top.mhz) && !top.origin.empty();
    text.emplace_back(!originIsUntold
                          ? headroom
                          : fmt::format("The {} is {}, from {}{}.", top.name, formatClock(top.mhz), top.origin,
                                        top.estimate ? ", which is only the kernel's estimate" : ""));
    text.emplace_back(unseen);
    std::erase(text, Prose());
    return text;
}

std::vector<GapShare> Explanation::gapShares() const {
    constexpr double roundingMhz = 15;
    std::vector<GapShare> shares;
    // Causes may overlap, as a cap and a turbo step do, so their prices do not shrink what none of them accounts for.
    const double unknownMhz = findings.back().cause == unknownCause
                                  ? std::fmin(10 * std::round(knownOr(findings.back().costMhz, 0) / 10), gapMhz)
                                  : 0;
    double leftMhz = gapMhz - unknownMhz;
    for (const Finding& finding : findings) {
        const auto check =
            std::find_if(checks.begin(), checks.end(), [&](const Check& each) { return each.cause == finding.cause; });
        if (check != checks.end() && finding.costMhz >= 1 && leftMhz > 0) {
            const double mhz = leftMhz - finding.costMhz < roundingMhz ? leftMhz : finding.costMhz;
            shares.push_back({finding.cause, check->subject + (finding.likely ? " (likely)" : ""), mhz});
            leftMhz -= mhz;
        }
    }
    if (leftMhz + unknownMhz > 0) {
        shares.push_back({unknownCause, "not accounted for", leftMhz + unknownMhz});
    }
    return shares;
}

Strings Explanation::subjects(CheckState state) const {
    Strings names;
    for (const Check& check : checks) {
        if (check.state == state) {
            names.push_back(check.subject);
        }
    }
    return names;
}

} // namespace turboscope
