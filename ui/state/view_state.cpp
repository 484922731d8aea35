#include "state/view_state.h"

namespace turboscope {
namespace {

constexpr double narrowestS = 0.5;

/// A young history is given a little more room than it needs, so that the scale holds still for a while as it grows.
double roomFor(double lengthS) {
    constexpr double shortestS = 2;
    constexpr double stepsInDoubling = 4;
    return std::exp2(std::ceil(stepsInDoubling * std::log2(std::max(lengthS, shortestS))) / stepsInDoubling);
}

} // namespace

void ViewState::selectCpus(CpuScope cpus) {
    cpus_ = std::move(cpus);
    Q_EMIT changed();
}

void ViewState::pickCpus(const CpuSet& cpus, bool adding) {
    CpuSet chosen = adding ? picked() : CpuSet();
    if (picked() == cpus || (adding && without(cpus, picked()).empty())) {
        chosen = without(chosen, cpus);
    } else {
        chosen.insert(cpus.begin(), cpus.end());
    }
    selectCpus(chosen.empty() ? CpuScope::all() : std::move(chosen));
}

void ViewState::choosePrograms(std::vector<ProgramId> programs) {
    if (programs != chosenPrograms_) {
        chosenPrograms_ = std::move(programs);
        Q_EMIT changed();
    }
}

void ViewState::showLatest(double seconds) {
    mark(std::nullopt);
    fixed_.reset();
    widthS_ = seconds;
    Q_EMIT changed();
}

bool ViewState::showsPresent() const {
    return following() && !marked_ && widthS_ <= liveSpanS;
}

TimeSpan ViewState::visible() const {
    const double lengthS = widthS_ >= wholeHistoryS ? extent_.lengthS() : std::min(widthS_, roomFor(extent_.lengthS()));
    return fixed_.value_or(extent_.lengthS() > 0 ? TimeSpan{extent_.toS - lengthS, extent_.toS}
                                                 : TimeSpan{extent_.toS, extent_.toS + 1});
}

void ViewState::setFollowing(bool following) {
    if (following != this->following()) {
        fixed_ = following ? std::nullopt : std::optional(visible());
        Q_EMIT changed();
    }
}

void ViewState::fix(TimeSpan span) {
    const double lengthS = std::min(span.lengthS(), extent_.lengthS());
    if (lengthS > 0) {
        const double fromS = std::max(std::min(span.fromS, extent_.toS - lengthS), extent_.fromS);
        fixed_ = {fromS, fromS + lengthS};
        Q_EMIT changed();
    }
}

void ViewState::zoom(double factor, double aroundS) {
    const TimeSpan span = visible();
    const double lengthS = std::max(span.lengthS() * factor, narrowestS);
    if (following() && widthS_ < wholeHistoryS) {
        widthS_ = factor > 1 ? std::max(lengthS, widthS_) : lengthS;
        Q_EMIT changed();
        return;
    }
    const double fromS = aroundS - (aroundS - span.fromS) * lengthS / span.lengthS();
    fix({fromS, fromS + lengthS});
}

void ViewState::pan(double seconds) {
    fix({visible().fromS + seconds, visible().toS + seconds});
}

void ViewState::mark(std::optional<TimeSpan> span) {
    marked_ = span;
    Q_EMIT pointerChanged();
}

void ViewState::setCompared(std::optional<std::pair<TimeSpan, TimeSpan>> spans) {
    if (compared_ || spans) {
        compared_ = spans;
        Q_EMIT comparedChanged();
    }
}

void ViewState::reveal(TimeSpan span) {
    const double marginS = std::max(span.lengthS() / 2, (liveSpanS - span.lengthS()) / 2);
    mark(span);
    fix({span.fromS - marginS, span.toS + marginS});
}

void ViewState::setCursor(double timeS) {
    cursorS_ = timeS;
    Q_EMIT pointerChanged();
}

} // namespace turboscope
