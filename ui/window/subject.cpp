#include "window/subject.h"

#include "files/input_files.h"
#include "state/qt_text.h"

#include <filesystem>

namespace turboscope {
namespace {

QString shownFileName(const std::string& path) {
    return path == "-" ? "standard input" : qs(printable(std::filesystem::path(path).filename().string()));
}

} // namespace

Subject::Subject(SubjectChoice choice, double intervalS) : intervalS_(intervalS) {
    std::visit([this](auto& chosen) { open(std::move(chosen)); }, choice);
}

void Subject::open(std::unique_ptr<Session> session) {
    session_ = std::move(session);
    if (session_->live()) {
        kind_ = Kind::LiveMachine;
        live_ = std::make_unique<LiveMachine>(*session_, intervalS_);
        return;
    }
    const MachinePtr machine = session_->describe();
    feed_->push(machine);
    feed_->push(std::make_shared<const Settings>(session_->settings(*machine)));
    feed_->publish();
}

void Subject::open(FileChoice choice) {
    kind_ = Kind::File;
    names_ = {shownFileName(choice.path)};
    if (!choice.text) {
        protectInput(choice.path);
    }
    feed_ = std::make_unique<FileFeed>(std::move(choice.path), std::move(choice.text));
    connect(file(), &FileFeed::finished, this, [this](const QString& failure, const QString& warnings) {
        results_.files = file()->results();
        if (!results_.files.empty() && results_.files.front().result() == nullptr) {
            kind_ = Kind::Comparison;
        }
        Q_EMIT finished(failure, warnings);
    });
}

void Subject::open(const RemoteTarget& target) {
    kind_ = Kind::Remote;
    names_ = {qs(target.host)};
    feed_ = std::make_unique<RemoteFeed>(target);
    connect(remote(), &RemoteFeed::linkChanged, this, [this](const QString& text, bool failed) {
        if (failed) {
            Q_EMIT finished(text, {});
        }
    });
    remote()->connectToHost();
}

void Subject::open(ComparisonChoice comparison) {
    kind_ = Kind::Comparison;
    results_ = std::move(comparison);
    for (const ComparedFile& file : results_.files) {
        names_.push_back(shownFileName(file.path));
    }
}

std::vector<Tab> Subject::tabs() const {
    switch (kind_) {
    case Kind::Capture: return {Tab::Machine, Tab::Monitor, Tab::Checkup, Tab::Experiments};
    case Kind::Remote: return {Tab::Monitor, Tab::Checkup, Tab::Machine};
    case Kind::Comparison: return {resultsTab()};
    default: return {Tab::Monitor, Tab::Checkup, Tab::Experiments, Tab::Machine};
    }
}

Tab Subject::resultsTab() const {
    return !results_.files.empty() && results_.files.front().checkup() != nullptr ? Tab::Checkup : Tab::Experiments;
}

QString Subject::whyNoCheckup() const {
    if (kind_ == Kind::Remote) {
        return tr("This window only watches that machine. Run turboscope-cli checkup there, and open its file here.");
    }
    return tr("A check-up needs a running machine, and this window shows a file or a paste. Start Turboscope on that "
              "machine.");
}

} // namespace turboscope
