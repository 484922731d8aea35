#pragma once

#include "sampling/monitor.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace turboscope {

/// A Monitor on a thread of its own, where its sink is called too.
class LiveMonitor {
public:
    using Task = std::function<void(Monitor&)>;

    explicit LiveMonitor(std::unique_ptr<Monitor> monitor);
    ~LiveMonitor();

    /// Runs the task on that thread, between two samples.
    void post(Task task);
    /// While quiet, it takes no sample and does not wake.
    void setQuiet(bool quiet);
    /// What the thread and the helper have cost so far.
    [[nodiscard]] Cost cost() const;

private:
    void run();

    std::unique_ptr<Monitor> monitor_;
    mutable std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<Task> tasks_;
    bool quiet_ = false;
    bool stopping_ = false;
    Cost cost_;
    std::thread thread_;
};

} // namespace turboscope
