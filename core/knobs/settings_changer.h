#pragma once

#include "helper/settings_writer.h"
#include "knobs/control.h"
#include "knobs/write_plan.h"
#include "machine/registers.h"

#include <mutex>

namespace turboscope {

/// Plans changes as the user, and has a writer make them. Changes form a stack. To make or undo one, the changes that
/// depend on it are undone first and made again afterwards, so each is always undone in the state that it was made in.
class SettingsChanger : public Control {
public:
    /// Writes in this process, as for a simulated machine.
    SettingsChanger(Os& os, Journal& journal) : os_(os), writer_(std::make_shared<JournallingWriter>(os, journal)) {}
    SettingsChanger(Os& os, std::shared_ptr<SettingsWriter> writer, ModelRegisters registers)
        : os_(os), writer_(std::move(writer)), registers_(std::move(registers)) {}

    /// Restores what an earlier helper left changed, and says what it did; empty if nothing was left, or if a running
    /// one holds the journal.
    std::string recover();

    void set(const Change& change) override;
    void revert(const std::string& knob) override;
    std::vector<ChangeInForce> changes() override;

private:
    struct State {
        Machine machine;
        Settings settings;
    };
    struct Entry {
        std::uint32_t id = 0;
        ChangeInForce inForce;
        std::shared_ptr<const State> before;
        std::vector<Write> writes;
        std::vector<NodeAlreadySet> alreadySet;
    };

    std::shared_ptr<const State> readState(const std::string& knob);
    std::vector<Knob> knobsFor(const State& state, const std::string& knob);
    Knob asFound(const Knob& knob);
    void saveLimitsHiddenByTurbo(const State& state, const Change& change, std::uint32_t id);
    void writeMindingBars(std::uint32_t id, const std::string& knob, std::vector<Write>& writes);
    void apply(const Change& change);
    bool undo(std::size_t index);
    std::vector<Change> undoWithDependents(const std::string& knob);
    void reapply(const std::vector<Change>& changes);
    std::optional<std::vector<UndoReport>> acquire();
    void finish();

    Os& os_;
    std::shared_ptr<SettingsWriter> writer_;
    std::mutex mutex_;
    std::optional<ModelRegisters> registers_;
    std::optional<SettingsReader> reader_;
    CpuSet readerCpus_;
    double highestMhz_ = missing; ///< Turbo off lowers the listed highest clock, but a limit above it is still valid.
    std::vector<Entry> entries_;
    std::set<std::string> barredLinks_; ///< The nodes of the links that have shown that a driver bars them from L1.
    std::uint32_t lastId_ = 0;
    std::vector<UndoReport> failedUndos_; ///< Those that the user has not been told of yet.
};

} // namespace turboscope
