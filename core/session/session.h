#pragma once

#include "experiment/tune/tuning.h"
#include "knobs/settings_changer.h"
#include "samples/timeline.h"
#include "sampling/sampler.h"
#include "session/helper_client.h"
#include "session/reader_client.h"
#include "simulator/simulator.h"

namespace turboscope {

/// Which machine to work on, as the command line says it.
struct MachineChoice {
    std::string demo;
    Strings captures;
    Simulator::Clock demoClock = Simulator::Clock::Real;
    std::string source = "auto";
    bool passive = false;
    std::optional<std::string> untouched;
    bool readOnly = false; ///< No setting may be changed, on a simulated machine either.
};

/// A machine, real, captured or simulated, with whatever privilege has been gained over it. Both front ends use it.
class Session {
public:
    /// Under sudo it starts the helper and becomes the user, so that workloads and files are theirs. Any other
    /// user gets the reader, where that needs no password.
    explicit Session(const MachineChoice& choice, bool stayRoot = false);

    [[nodiscard]] Os& os() const { return *os_; }
    [[nodiscard]] bool live() const { return os_->origin() != Origin::Capture; }
    [[nodiscard]] bool readOnly() const { return readOnly_; }
    [[nodiscard]] SamplerOptions samplerOptions() const;
    void setPassive(bool passive);
    /// The machine with its sources.
    [[nodiscard]] MachinePtr describe() const;
    [[nodiscard]] Settings settings(const Machine& machine) const;

    /// A result without runs yet. Throws if this machine cannot run the plan.
    [[nodiscard]] Result begin(const Plan& plan, bool noiseCheck = false) const;
    /// The same for one that is not to be run, so that it does not matter if settings were left changed.
    [[nodiscard]] Result describeExperiment(const Plan& plan, bool noiseCheck) const;
    /// The same for a search.
    [[nodiscard]] Result begin(const TuneRequest& request) const;
    /// Whether the result's runs change settings, or need an energy counter that only privilege can read.
    [[nodiscard]] bool needsAuthentication(const Result& result) const;
    /// Throws unless the result's other runs were made on this machine, set up as it is now.
    void checkResumable(const Result& result) const;

    /// Null until unlocked, which a simulated machine is from the start, and a read-only one never.
    [[nodiscard]] std::shared_ptr<Control> control() const;
    /// Starts the helper if need be, which may ask for a password, and puts back what a killed one left. Call it on a
    /// thread that lasts: pkexec ends its child with the thread that started it. Returns what the user should be told.
    Strings authenticate(Prompt prompt);
    /// Unlocks now if an earlier helper left settings changed, so that they are not taken for the present ones.
    Strings putBackLeftChanges(Prompt prompt);
    void cancelAuthentication() { cancelled_ = true; }
    [[nodiscard]] bool helperLost() const;
    /// Null unless a helper is running.
    [[nodiscard]] std::shared_ptr<HelperClient> helper() const;

    /// What the user should be told at the start.
    [[nodiscard]] Strings startNotes() const;

private:
    /// The result has its plan as it was given. Fills in the rest, and returns the knobs.
    std::vector<Knob> describeRunContext(Result& result) const;
    void readStored(const Strings& paths);
    void checkNothingWasLeft(const Result& result) const;
    void adoptHelper(const std::shared_ptr<HelperClient>& helper, ModelRegisters registers);
    [[nodiscard]] ModelRegisters registersFrom(CounterAccess& access) const;
    [[nodiscard]] CpuSet touchableCpus() const;
    void startReader();

    std::string demo_;
    bool readOnly_;
    std::shared_ptr<Os> os_;
    mutable std::mutex mutex_;
    SamplerOptions options_;
    Journal simulatedJournal_;
    std::shared_ptr<SettingsChanger> control_;
    std::shared_ptr<ReaderClient> reader_;
    std::shared_ptr<HelperClient> helper_;
    Strings startNotes_;
    Timeline stored_; ///< What the files of a machine that is not live say of it.
    std::atomic<bool> cancelled_ = false;
};

} // namespace turboscope
