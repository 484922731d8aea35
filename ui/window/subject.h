#pragma once

#include "experiment/compare/comparison.h"
#include "state/live_machine.h"
#include "state/remote_feed.h"

namespace turboscope {

enum class Tab { Monitor, Checkup, Experiments, Machine };
inline constexpr EnumNames<Tab, 4> tabNames{{"monitor", "checkup", "experiments", "machine"}};

struct FileChoice {
    std::string path;
    std::optional<std::string> text; ///< If given, this is shown, and the path only names it.
};

struct ComparisonChoice {
    ComparedFiles files;
    CompareOptions options;
};

using SubjectChoice = std::variant<std::unique_ptr<Session>, FileChoice, RemoteTarget, ComparisonChoice>;

/// What a window shows, and what can be done with it.
class Subject : public QObject {
    Q_OBJECT
public:
    /// A file that turns out to hold another tool's numbers becomes a comparison.
    enum class Kind { LiveMachine, Capture, File, Remote, Comparison };

    /// Starts to sample, read or connect. The interval is for a live machine. Throws a UsageError for a bad host.
    Subject(SubjectChoice choice, double intervalS);

    [[nodiscard]] Kind kind() const { return kind_; }
    /// The names of the files, or of the host.
    [[nodiscard]] const QStringList& names() const { return names_; }
    /// The tabs that it has something for. A window starts on the first.
    [[nodiscard]] std::vector<Tab> tabs() const;
    [[nodiscard]] bool allowsChanges() const { return kind_ == Kind::LiveMachine && !session_->readOnly(); }

    [[nodiscard]] Feed& feed() const { return live_ ? live_->feed : *feed_; }
    /// Each is null unless the subject began as that kind.
    [[nodiscard]] LiveMachine* live() const { return live_.get(); }
    [[nodiscard]] FileFeed* file() const { return qobject_cast<FileFeed*>(feed_.get()); }
    [[nodiscard]] RemoteFeed* remote() const { return qobject_cast<RemoteFeed*>(feed_.get()); }
    /// The compared files, or the result, the check-up or the numbers that a file held.
    [[nodiscard]] const ComparisonChoice& results() const { return results_; }
    /// The tab that shows those.
    [[nodiscard]] Tab resultsTab() const;
    /// As a sentence, for any kind but a live machine.
    [[nodiscard]] QString whyNoCheckup() const;

Q_SIGNALS:
    /// The file has been read, or the link has failed for good. `failure` is empty if all went well.
    void finished(const QString& failure, const QString& warnings);

private:
    void open(std::unique_ptr<Session> session);
    void open(FileChoice choice);
    void open(const RemoteTarget& target);
    void open(ComparisonChoice comparison);

    double intervalS_;
    Kind kind_ = Kind::Capture;
    QStringList names_;
    std::unique_ptr<Session> session_;
    std::unique_ptr<LiveMachine> live_;
    std::unique_ptr<Feed> feed_ = std::make_unique<Feed>();
    ComparisonChoice results_;
};

} // namespace turboscope
