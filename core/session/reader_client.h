#pragma once

#include "session/privileged_program.h"

#include <functional>

namespace turboscope {

/// The counters of turboscope-reader, which needs no password. Safe to share between threads.
class ReaderClient : public CounterAccess {
public:
    /// Null, without a word or a prompt, where the reader is not installed, not allowed or switched off.
    static std::shared_ptr<ReaderClient> start(KernelReader& kernel, const CpuSet& cpus);
    /// `command` is asked before each start. It gives all but the list of CPUs, or nothing if the reader is not to be
    /// had.
    ReaderClient(KernelReader& kernel, std::function<std::optional<Strings>()> command)
        : kernel_(kernel), command_(std::move(command)) {}

    /// A reader cannot open anything once it runs, so these start another where that is needed.
    void prepare(const CpuSet& cpus) override;
    void read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) override;
    Cost cost() override;
    [[nodiscard]] double shortestIntervalS() const override;

private:
    void restart();

    KernelReader& kernel_;
    std::function<std::optional<Strings>()> command_;
    std::mutex mutex_;
    std::unique_ptr<PrivilegedProgram> program_;
    CpuSet cpus_;
    std::string online_; ///< The kernel's list when the reader started.
    double nextTryS_ = 0;
    Cost ofEndedReaders_;
    Cost ofReader_;
};

} // namespace turboscope
