#include "state/remote_feed.h"

#include "state/last_resort.h"
#include "state/qt_text.h"

namespace turboscope {

RemoteFeed::RemoteFeed(const RemoteTarget& target)
    : host_(target.host), intervalS_(target.intervalS),
      link_(
          target, [this](const Update& update) { push(update); },
          [this](LinkPhase phase, const std::string& text) {
              QMetaObject::invokeMethod(
                  this, [this, phase, words = qs(text)] { showPhase(phase, words); }, Qt::QueuedConnection);
          }) {
    silence_.setSingleShot(true);
    connect(&silence_, &QTimer::timeout, this, &RemoteFeed::tellOfSilence);
    connect(this, &Feed::changed, this, [this] {
        if (phase_ == LinkPhase::Up) {
            showPhase(phase_, {});
        }
    });
}

RemoteFeed::~RemoteFeed() {
    stop();
}

void RemoteFeed::stop() {
    progress_.cancelled = true;
    if (thread_.joinable()) {
        thread_.join();
    }
}

void RemoteFeed::connectToHost() {
    stop();
    progress_.cancelled = false;
    thread_ = std::thread([this] { LastResort::guard([this] { link_.follow(progress_); }); });
}

void RemoteFeed::showPhase(LinkPhase phase, const QString& text) {
    phase_ = phase;
    if (phase == LinkPhase::Up) {
        // ssh takes 20 s to give up on a dead link, and the figures must not pass for new meanwhile.
        silence_.start(qRound(1000 * (2 * intervalS_ + 3)));
    } else if (phase == LinkPhase::Connecting) {
        silence_.start(qRound(1000 * (intervalS_ + 30)));
    } else {
        silence_.stop();
    }
    Q_EMIT linkChanged(text, phase == LinkPhase::Failed);
}

void RemoteFeed::tellOfSilence() {
    if (phase_ == LinkPhase::Up) {
        Q_EMIT linkChanged(tr("No samples are coming from %1.").arg(qs(host_)), false);
        return;
    }
    stop();
    showPhase(LinkPhase::Failed, tr("%1 has sent no sample in %2 s. Check that ssh %1 turboscope-cli watch works.")
                                     .arg(qs(host_), QString::number(qRound(intervalS_ + 30))));
}

} // namespace turboscope
