#pragma once

#include "helper/journal.h"
#include "helper/settings_writer.h"
#include "session/privileged_program.h"

namespace turboscope {

/// The requests that the helper takes. Safe to share between threads.
class HelperClient : public SettingsWriter, public CounterAccess {
public:
    HelperClient(const HelperLaunch& launch, const std::atomic<bool>& cancelled) : program_(launch, cancelled) {}

    std::optional<std::vector<UndoReport>> acquire() override;
    std::vector<UndoReport> release() override;
    std::optional<RefusedWrite> write(std::uint32_t id, const std::string& knob,
                                      const std::vector<NodeRequest>& requests) override;
    void settle(std::uint32_t id) override { program_.ask({recordOf("settle", id)}); }
    UndoReport undo(std::uint32_t id) override;
    std::set<std::uint32_t> journalled() override;

    /// These give nothing once the helper is lost, so that monitoring goes on.
    void prepare(const CpuSet& cpus) override;
    void read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) override;
    std::optional<Strings> latencyHolders() override;
    Cost cost() override;

    /// The totals since the last call, as WakeTracer::take() gives them. The first call starts the trace.
    Message takeWakers();
    void stopWakers() { program_.ask({recordOf("wakers-off")}); }

    [[nodiscard]] bool lost() const { return program_.lost(); }

private:
    PrivilegedProgram program_;
    std::mutex costMutex_;
    Cost ofHelper_;
    Cost ofEndedTracers_;
    Cost ofTracer_;
};

/// Whether a living helper has changes in force. Needs no privilege.
bool changesInForce(const std::string& folder = systemJournalFolder());
/// Whether a helper was killed with changes in force, or could not put one back. Needs no privilege.
bool changesWereLeft(const std::string& folder = systemJournalFolder());

} // namespace turboscope
