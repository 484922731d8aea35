#pragma once

#include "state/feed.h"
#include "workloads/workloads.h"

#include <QTimer>

#include <deque>
#include <list>

namespace turboscope {

/// The loads that the user has started from the window. Each CPU has at most one.
class RunningLoads : public QObject {
    Q_OBJECT
public:
    RunningLoads(Session& session, LiveFeed& feed);

    /// Takes the CPUs over from whatever runs there. Throws if it cannot start.
    void start(const LoadSpec& spec);
    void stop(const CpuScope& cpus);
    /// Stops them all until resume(). Meanwhile none can be started.
    void pause();
    /// A command starts from its beginning.
    void resume();

    [[nodiscard]] bool empty() const { return loads_.empty(); }
    [[nodiscard]] std::vector<LoadSpec> specs() const;
    /// All that have a load, those that are offline included.
    [[nodiscard]] CpuSet cpus() const;
    /// The name of the load on each loaded CPU.
    [[nodiscard]] std::map<int, std::string> names() const;
    /// "integer on core P 1: 1.21 G ops/s", for each.
    [[nodiscard]] Strings status() const;
    /// The mean of the readings that lie wholly in the span, by the name of each built-in workload that ran in it.
    [[nodiscard]] std::map<std::string, double> figuresIn(TimeSpan span) const;

Q_SIGNALS:
    void changed();
    void output(const QString& text);

private:
    struct Entry {
        LoadSpec spec;
        std::unique_ptr<Load> load; ///< Null while all of its CPUs are offline.
        Tally lastTally;
        double figure = missing;
        CpuSet runningOn; ///< The CPUs of `spec` that are online.
    };
    struct Reading {
        TimeSpan span;
        std::string workload;
        double figure;
    };

    void announce();
    void followOnlineCpus();
    void measure();
    void pollCommands();
    void launch(const LoadSpec& spec);
    CpuSet release(const CpuScope& cpus);

    Session& session_;
    LiveFeed& feed_;
    std::list<Entry> loads_;
    std::optional<std::vector<LoadSpec>> paused_;
    std::deque<Reading> readings_;
    MachinePtr seenMachine_;
    double measuredAtS_ = 0;
    QTimer commandTimer_;
};

} // namespace turboscope
