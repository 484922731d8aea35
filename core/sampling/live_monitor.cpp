#include "sampling/live_monitor.h"

namespace turboscope {

LiveMonitor::LiveMonitor(std::unique_ptr<Monitor> monitor) : monitor_(std::move(monitor)), thread_([this] { run(); }) {}

LiveMonitor::~LiveMonitor() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void LiveMonitor::post(Task task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    wake_.notify_one();
}

void LiveMonitor::setQuiet(bool quiet) {
    const std::lock_guard lock(mutex_);
    quiet_ = quiet;
    wake_.notify_one();
}

Cost LiveMonitor::cost() const {
    const std::lock_guard lock(mutex_);
    return cost_;
}

void LiveMonitor::run() {

    std::unique_lock lock(mutex_);
    while (!stopping_) {
        const auto interrupted = [this, wasQuiet = quiet_] {
            return stopping_ || !tasks_.empty() || quiet_ != wasQuiet;
        };
        Task task = &Monitor::step;
        if (!tasks_.empty()) {
            task = std::move(tasks_.front());
            tasks_.pop_front();
        } else if (quiet_) {
            wake_.wait(lock, interrupted);
            continue;
        } else if (const double waitS = monitor_->secondsUntilStep();
                   wake_.wait_for(lock, std::chrono::duration<double>(waitS), interrupted) ||
                   (waitS > shortestIntervalS &&
                    monitor_->secondsUntilStep() >= waitS)) { // A simulator's clock can stand still.
            continue;
        }
        lock.unlock();
        try {
            task(*monitor_);
        } catch (const std::exception& failure) {
            monitor_->addEvent(EventKind::Note, failure.what());
        }
        const Cost cost = threadCost() + monitor_->sampler().hardware().helperCost;
        lock.lock();
        cost_ = cost;
    }
}

} // namespace turboscope
