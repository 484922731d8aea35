#pragma once

#include "session/remote_link.h"
#include "state/feed.h"

#include <QTimer>

namespace turboscope {

/// Follows another machine through ssh, on a thread of its own.
class RemoteFeed : public Feed {
    Q_OBJECT
public:
    /// Throws a UsageError for a bad target.
    explicit RemoteFeed(const RemoteTarget& target);
    ~RemoteFeed() override;

    [[nodiscard]] bool isLive() const override { return true; }
    [[nodiscard]] const std::string& host() const { return host_; }
    /// Starts, and starts again after a failure.
    void connectToHost();

Q_SIGNALS:
    /// `text` is empty while samples arrive.
    void linkChanged(const QString& text, bool failed);

private:
    void showPhase(LinkPhase phase, const QString& text);
    void tellOfSilence();
    void stop();

    std::string host_;
    double intervalS_;
    RemoteLink link_;
    LinkPhase phase_ = LinkPhase::Connecting;
    QTimer silence_;
    ReadProgress progress_;
    std::thread thread_;
};

} // namespace turboscope
