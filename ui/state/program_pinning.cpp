#include "state/program_pinning.h"

#include "explain/program/program_explanation.h"
#include "pinning/pin_guard.h"
#include "state/last_resort.h"
#include "state/qt_text.h"

namespace turboscope {

ProgramPinning::ProgramPinning(Session& session, LiveFeed& feed) : session_(session), feed_(feed) {
    checkTimer_.setInterval(1000);
    connect(&checkTimer_, &QTimer::timeout, this, &ProgramPinning::check);
    if (const Strings freed = session.readOnly() ? Strings() : restoreLeftPins(session.os()); !freed.empty()) {
        tell(freed);
    }
}

ProgramPinning::~ProgramPinning() {
    LastResort::guard([this] { release(); });
}

QString ProgramPinning::obstacleFor(ProgramId program) const {
    if (session_.readOnly()) {
        return tr("Nothing can be pinned with --read-only.");
    }
    if (paused_) {
        return tr("Nothing can be pinned while a check-up or an experiment runs.");
    }
    const std::string reason = whyNotPinnable(session_.os(), program.pid);
    return reason.empty() ? QString() : sentence(printable(reason)) + '.';
}

void ProgramPinning::pin(ProgramId program, const std::string& name, const CpuSet& cpus) {
    if (notice_ = obstacleFor(program); !notice_.isEmpty()) {
        Q_EMIT changed();
        return;
    }
    const Timeline& timeline = feed_.timeline();
    // A program that moves on to other CPUs is still compared with the time when it was free.
    if (this->program() != program) {
        before_ = measurePinSide(timeline, program, recentSpanOf(timeline, program));
    }
    Strings news = release();
    try {
        pin_ = std::make_unique<ProgramPin>(session_.os(), *timeline.machine, program, cpus);
        name_ = name;
        mark(EventKind::Pin, name_ + " pinned to " + place());
        append(news, pin_->warnings());
        checkTimer_.start();
    } catch (const Error& refusal) {
        news.emplace_back(refusal.what());
    }
    tell(news);
}

Strings ProgramPinning::release() {
    if (!pin_) {
        return {};
    }
    checkTimer_.stop();
    const std::unique_ptr<ProgramPin> pin = std::move(pin_);
    Strings left = pin->undo();
    mark(EventKind::Unpin, name_ + (pin->leftPinned() ? " partly unpinned" : " unpinned"));
    return left;
}

void ProgramPinning::undo() {
    if (pin_) {
        tell(release());
    }
}

void ProgramPinning::pause() {
    paused_ = true;
    if (pin_) {
        Strings news = release();
        news.insert(news.begin(), "the pin was undone, since it would have changed what is measured");
        tell(news);
    }
}

void ProgramPinning::resume() {
    paused_ = false;
    Q_EMIT changed();
}

void ProgramPinning::check() {
    Strings news = pin_->check();
    if (pin_->ended()) {
        append(news, release());
    }
    if (!news.empty() || !pin_) {
        tell(news);
    }
}

/// It waits, so that nothing is judged as if the program had not moved, and a recording that ends has the event.
void ProgramPinning::mark(EventKind kind, const std::string& text) {
    feed_.onMonitorThread([&](Monitor& monitor) { monitor.addEvent(kind, text); });
}

void ProgramPinning::tell(const Strings& news) {
    QStringList sentences;
    for (const std::string& each : news) {
        sentences << sentence(printable(each)) + '.';
    }
    notice_ = sentences.join(' ');
    feed_.publish();
    Q_EMIT changed();
}

void ProgramPinning::dismissNotice() {
    if (!notice_.isEmpty()) {
        notice_.clear();
        Q_EMIT changed();
    }
}

std::optional<ProgramId> ProgramPinning::program() const {
    return pin_ ? std::optional(pin_->program()) : std::nullopt;
}

std::string ProgramPinning::name() const {
    return feed_.hidesTasks() ? ProgramUse{pin_->program()}.label() : name_;
}

std::string ProgramPinning::place() const {
    const auto group = groupOfExactly(*feed_.timeline().machine, pin_->cpus());
    return group ? group->phrase : describeCpus(pin_->cpus());
}

PinInForce ProgramPinning::inForce() const {
    const Timeline& timeline = feed_.timeline();
    const PinSide after = measurePinSide(timeline, pin_->program(), recentSpanOf(timeline, pin_->program()));
    return {pin_->program(), pin_->cpus(), place(), comparePinSides(*timeline.machine, pin_->cpus(), before_, after),
            groupOfExactly(*timeline.machine, pin_->cpus()).value_or(CoreGroup()).name == "v-cache"};
}

} // namespace turboscope
