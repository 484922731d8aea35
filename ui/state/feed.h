#pragma once

#include "experiment/compare/compared_file.h"
#include "sampling/live_monitor.h"
#include "session/session.h"
#include "state/background.h"

#include <QElapsedTimer>
#include <QObject>

namespace turboscope {

struct OpenedFile;

/// The only path by which data reaches the window, whether it is live, simulated, captured or read from a file.
class Feed : public QObject {
    Q_OBJECT
public:
    explicit Feed(std::size_t capacity = History::liveCapacity);

    /// For the window's thread. It changes only just before changed().
    [[nodiscard]] const Timeline& timeline() const { return shown_; }
    /// May be called from any thread.
    void push(const Update& update);
    /// Shows at once what has been pushed.
    void publish();
    /// From now on, the timeline and any recording have no names of tasks and no commands.
    void hideTasks();
    [[nodiscard]] bool hidesTasks() const { return hidesTasks_; }
    /// Whether the newest sample is the present.
    [[nodiscard]] virtual bool isLive() const { return false; }
    /// Whether it is a file, after whose end no sample will follow.
    [[nodiscard]] virtual bool isFinite() const { return false; }

Q_SIGNALS:
    void changed();
    void message(const QString& text);

protected:
    /// Guards `gathered_`, which is ahead of what is shown.
    std::mutex mutex_;
    Timeline gathered_;

private:
    void publishWhenDue();
    void publishIfPending();

    Timeline shown_;
    std::atomic<bool> hidesTasks_ = false;
    bool posted_ = false;
    QElapsedTimer sincePublished_;
    qint64 spacingMs_ = 0;
};

/// Samples a machine on a thread of its own, and records it on request.
class LiveFeed : public Feed {
    Q_OBJECT
public:
    LiveFeed(Session& session, double intervalS);

    [[nodiscard]] bool isLive() const override { return true; }
    [[nodiscard]] double intervalS() const { return intervalS_; }
    void setInterval(double seconds);
    /// Reads the session's options again, after authenticating or after measuring the turbo limits.
    void reconfigure();
    void addEvent(EventKind kind, const std::string& text);
    /// Between these two, what changes in the settings is our own doing, and is marked as `cause`. For any thread.
    void beginOwnChange() { ++ownChanges_; }
    void endOwnChange(const std::string& cause);
    void keepOff(const CpuSet& cpus);
    /// Takes no samples while an experiment runs and changes settings.
    void setQuiet(bool quiet);
    [[nodiscard]] bool quiet() const { return quiet_; }
    /// While quiet, takes in and records what a RunTrace has told. For any thread; it waits until that is done.
    void adopt(const std::vector<Update>& updates);
    /// Reconfigures, and goes back to the settings from before the first adopt(). It waits as well.
    void endAdopting();
    /// While wanted, and not quiet, samples carry wakers.
    void wantWakers(bool wanted);
    void focusPrograms(const ProgramFocus& focus);
    /// Runs the task between two samples, and waits until it is done.
    void onMonitorThread(const LiveMonitor::Task& task);
    [[nodiscard]] Cost cost() const { return monitor_->cost(); }

    /// Writes the history so far, then each new sample. The user has agreed to replace the file.
    void startRecording(const std::string& path);
    void stopRecording();

Q_SIGNALS:
    void recordingChanged(bool recording);
    /// The monitor has marked a change of the settings that we did not make.
    void changedFromOutside(const turboscope::Event& event);

private:
    void receive(const Update& update);
    void followWakers(bool follow);
    void record(const std::function<void()>& writing);

    static constexpr double firstSampleS = 0.5;

    Session& session_;
    double intervalS_;
    bool quiet_ = false;
    bool wakersWanted_ = false;
    ProgramFocus focus_;
    std::atomic<int> ownChanges_ = 0;
    /// These two are used on the monitor's thread only.
    SettingsPtr settingsBeforeAdopting_;
    std::optional<RecordingWriter> writer_;
    std::unique_ptr<LiveMonitor> monitor_;
};

/// Reads a file of any kind on a thread of its own. "-" follows standard input as it comes.
class FileFeed : public Feed {
    Q_OBJECT
public:
    /// With `text`, that is read, and the path only names it.
    explicit FileFeed(std::string path, std::optional<std::string> text = std::nullopt);
    ~FileFeed() override { cancel(); }

    [[nodiscard]] bool isFinite() const override { return path_ != "-"; }
    [[nodiscard]] double fraction() const { return progress_.fraction; }
    void cancel() { progress_.cancelled = true; }
    /// After finished(): the result or the numbers that the file holds, if any.
    [[nodiscard]] const ComparedFiles& results() const { return results_; }

Q_SIGNALS:
    /// `failure` is empty if all went well. What was read before a failure stays.
    void finished(const QString& failure, const QString& warnings);

private:
    OpenedFile read();
    void finish(const QString& failure, const QString& warnings);

    std::string path_;
    std::optional<std::string> text_;
    ReadProgress progress_;
    AnyResultReader resultReader_;
    ComparedFiles results_;
    Background background_;
};

} // namespace turboscope
