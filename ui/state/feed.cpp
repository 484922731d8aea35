#include "state/feed.h"

#include "experiment/results/redactor.h"
#include "files/redaction.h"
#include "import/open_file.h"
#include "session/monitor_with_past.h"
#include "session/recorded_clocks.h"
#include "session/waker_trace.h"
#include "state/qt_text.h"

#include <QTimer>

#include <filesystem>
#include <future>

namespace turboscope {

Feed::Feed(std::size_t capacity) : gathered_{.history = History(capacity)} {
    sincePublished_.start();
}

void Feed::push(const Update& update) {
    const std::lock_guard guard(mutex_);
    gathered_.apply(hidesTasks_ ? withoutTasks(update) : update);
    if (!posted_) {
        posted_ = true;
        QMetaObject::invokeMethod(this, &Feed::publishWhenDue, Qt::QueuedConnection);
    }
}

void Feed::publishWhenDue() {
    if (const qint64 waitMs = spacingMs_ - sincePublished_.elapsed(); waitMs > 0) {
        QTimer::singleShot(static_cast<int>(waitMs), this, &Feed::publishIfPending);
    } else {
        publishIfPending();
    }
}

/// An experiment publishes at once, and must not have it all drawn again during its next run.
void Feed::publishIfPending() {
    std::unique_lock lock(mutex_);
    if (posted_) {
        lock.unlock();
        publish();
    }
}

void Feed::publish() {
    {
        const std::lock_guard guard(mutex_);
        shown_ = gathered_;
        posted_ = false;
    }
    sincePublished_.start();
    Q_EMIT changed();
    // However fast samples come, most of the thread's time stays free for the user.
    spacingMs_ = std::max<qint64>(90, 5 * sincePublished_.elapsed());
}

void Feed::hideTasks() {
    {
        const std::lock_guard guard(mutex_);
        hidesTasks_ = true;
        gathered_ = withoutTasks(gathered_);
    }
    publish();
}

LiveFeed::LiveFeed(Session& session, double intervalS) : session_(session), intervalS_(intervalS) {
    monitor_ = std::make_unique<LiveMonitor>(
        openMonitorWithPast(session, intervalS, [this](const Update& update) { receive(update); }));
    publish();
    // With a long interval, the first sample is taken early, so that the window does not stay empty.
    if (intervalS > 1 && !timeline().history.latest()) {
        QTimer::singleShot(qRound(1000 * firstSampleS), this, [this] {
            monitor_->post([seconds = intervalS_](Monitor& monitor) {
                monitor.setInterval(firstSampleS);
                monitor.tick();
                monitor.setInterval(seconds);
            });
        });
    }
}

/// Runs on the monitor's thread.
void LiveFeed::receive(const Update& update) {
    push(update);
    if (writer_) {
        record([&] { writer_->write(hidesTasks() ? withoutTasks(update) : update); });
    }
    const auto* event = std::get_if<Event>(&update);
    if (event != nullptr && event->kind == EventKind::Setting && ownChanges_ == 0) {
        Q_EMIT changedFromOutside(*event);
    }
}

void LiveFeed::record(const std::function<void()>& writing) {
    try {
        writing();
    } catch (const Error& failure) {
        writer_.reset();
        Q_EMIT message(tr("Recording has stopped: %1").arg(qs(failure.what())));
        Q_EMIT recordingChanged(false);
    }
}

void LiveFeed::setInterval(double seconds) {
    intervalS_ = seconds;
    monitor_->post([seconds](Monitor& monitor) { monitor.setInterval(seconds); });
}

void LiveFeed::reconfigure() {
    monitor_->post([this](Monitor& monitor) { monitor.reconfigure(session_.samplerOptions()); });
}

void LiveFeed::addEvent(EventKind kind, const std::string& text) {
    monitor_->post(
        [kind, shown = redacted(text, TextKind::Prose)](Monitor& monitor) { monitor.addEvent(kind, shown); });
}

void LiveFeed::endOwnChange(const std::string& cause) {
    monitor_->post([cause](Monitor& monitor) { monitor.refreshSettings(cause); });
    monitor_->post([this](Monitor&) { --ownChanges_; });
}

void LiveFeed::keepOff(const CpuSet& cpus) {
    monitor_->post([cpus](Monitor& monitor) { monitor.keepOff(cpus); });
}

void LiveFeed::setQuiet(bool quiet) {
    if (quiet == quiet_) {
        return;
    }
    quiet_ = quiet;
    if (quiet) {
        beginOwnChange();
    } else {
        endOwnChange({});
    }
    if (wakersWanted_) {
        followWakers(!quiet);
    }
    monitor_->setQuiet(quiet);
}

void LiveFeed::onMonitorThread(const LiveMonitor::Task& task) {
    const auto waited = std::make_shared<std::packaged_task<void(Monitor&)>>(task);
    std::future<void> done = waited->get_future();
    monitor_->post([waited](Monitor& monitor) { (*waited)(monitor); });
    done.wait();
}

void LiveFeed::adopt(const std::vector<Update>& updates) {
    onMonitorThread([&](Monitor& monitor) {
        if (!settingsBeforeAdopting_) {
            settingsBeforeAdopting_ = gathered_.settings;
        }
        for (const Update& update : updates) {
            if (const auto* sample = std::get_if<SamplePtr>(&update)) {
                Sample shifted = **sample;
                shifted.timeS += monitor.sampler().timeOf({});
                receive(std::make_shared<const Sample>(std::move(shifted)));
            } else if (const auto* settings = std::get_if<SettingsPtr>(&update)) {
                Settings whole = **settings;
                whole.daemons = gathered_.settings->daemons; // An experiment does not look for them.
                receive(std::make_shared<const Settings>(std::move(whole)));
            } else {
                receive(update);
            }
        }
    });
}

void LiveFeed::endAdopting() {
    onMonitorThread([this](Monitor& monitor) {
        // The monitor tells only of settings that differ from those that it has read itself.
        if (const SettingsPtr before = std::exchange(settingsBeforeAdopting_, nullptr)) {
            receive(before);
        }
        monitor.reconfigure(session_.samplerOptions());
    });
}

void LiveFeed::wantWakers(bool wanted) {
    wakersWanted_ = wanted;
    if (!quiet_) {
        followWakers(wanted);
    }
}

void LiveFeed::followWakers(bool follow) {
    monitor_->post(
        [this, follow](Monitor& monitor) { monitor.followWakers(follow ? bestWakers(session_) : WakerOpener()); });
}

void LiveFeed::focusPrograms(const ProgramFocus& focus) {
    if (focus != focus_) {
        focus_ = focus;
        monitor_->post([focus](Monitor& monitor) { monitor.followPrograms(focus); });
    }
}

void LiveFeed::startRecording(const std::string& path) {
    monitor_->post([this, path](Monitor& monitor) {
        record([&] {
            writer_.emplace(path, IfExists::Replace);
            // Only this thread adds to the timeline, so it may read it without the lock.
            recordHistoryAndClockOffsets(*writer_, gathered_, session_.os(), monitor.sampler());
            Q_EMIT recordingChanged(true);
        });
    });
}

void LiveFeed::stopRecording() {
    monitor_->post([this](Monitor&) {
        writer_.reset();
        Q_EMIT recordingChanged(false);
    });
}

FileFeed::FileFeed(std::string path, std::optional<std::string> text)
    : Feed(path == "-" ? History::liveCapacity : History::fileCapacity), path_(std::move(path)),
      text_(std::move(text)) {
    background_.run([this] { return read(); },
                    [this](OpenedFile opened) {
                        if (!opened.numbers.empty()) {
                            results_ = {{.name = std::filesystem::path(path_).stem(),
                                         .content = std::move(opened.numbers),
                                         .path = path_}};
                        }
                        finish({}, qs(join(opened.notes(), "; ")));
                    },
                    [this](const QString& failure) { finish(failure, {}); });
}

OpenedFile FileFeed::read() {
    LineReader lines = text_ ? LineReader::fromText(path_, *text_) : LineReader::open(path_, &progress_);
    const auto readUpdate = [this](const Update& update) {
        resultReader_.read(update);
        push(update);
    };
    OpenedFile opened = openFile(lines, {.updates = readUpdate,
                                         .records = [this](const Json& record) { resultReader_.read(record); },
                                         .tryNumbers = TryNumbers::Last});
    static_cast<void>(resultReader_.result(opened.warnings)); // A check-up that has lost a part is a failure.
    return opened;
}

void FileFeed::finish(const QString& failure, const QString& warnings) {
    if (auto result = resultReader_.result()) {
        results_ = {comparedFileOf(std::move(*result))};
    }
    publish();
    Q_EMIT finished(failure, warnings);
}

} // namespace turboscope
