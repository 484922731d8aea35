#pragma once

#include <QObject>
#include <QThreadPool>

#include <exception>
#include <functional>
#include <memory>

namespace turboscope {

/// Runs functions off the window's thread, one at a time, and reports the outcome of the latest one on the window's
/// thread. Its destructor waits for a function that has started, so declare it after the members that the function
/// uses.
class Background {
public:
    Background() { pool_.setMaxThreadCount(1); }
    ~Background() { cancel(); }

    /// Calls `done` with what `work` returns, or `failed` with the message of what it throws, as a QString.
    /// Earlier work is superseded, as by cancel().
    template <typename Work, typename Done, typename Failed>
    void run(Work work, Done done, Failed failed) {
        cancel();
        pool_.start([this, number = latest_, work = std::move(work), done = std::move(done),
                     failed = std::move(failed)]() mutable {
            try {
                const auto result = std::make_shared<decltype(work())>(work());
                deliver(number, [done, result] { done(std::move(*result)); });
            } catch (const std::exception& error) {
                deliver(number, [failed, message = QString::fromUtf8(error.what())] { failed(message); });
            }
        });
    }

    /// Drops work that has not started, and the outcome of work that has.
    void cancel() {
        ++latest_;
        pool_.clear();
    }

private:
    void deliver(int number, const std::function<void()>& report) {
        QMetaObject::invokeMethod(&receiver_, [this, number, report] {
            if (number == latest_) {
                report();
            }
        });
    }

    int latest_ = 0;
    QObject receiver_; ///< Reports that are still queued for it go when it does.
    QThreadPool pool_;
};

} // namespace turboscope
