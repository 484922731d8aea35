#pragma once

#include "knobs/control.h"
#include "samples/timeline.h"
#include "sampling/sampler.h"
#include "session/helper_client.h"
#include "simulator/demo_day.h"
#include "simulator/simulator_clock.h"

namespace turboscope {

class ReaderClient;
class SettingsChanger;

inline constexpr const char* leftChangesNote =
    "an earlier Turboscope left settings changed; turboscope-cli restore puts them back";

/// Which machine to work on, as the command line says it.
struct MachineChoice {
    std::string demo;
    Strings captures;
    SimulatorClock demoClock = SimulatorClock::Real;
    DemoDay demoDay = DemoDay::Usual;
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
    /// The simulated model, or empty.
    [[nodiscard]] const std::string& demo() const { return demo_; }
    [[nodiscard]] SamplerOptions samplerOptions() const;
    void setPassive(bool passive);
    /// The machine with its sources.
    [[nodiscard]] MachinePtr describe() const;
    [[nodiscard]] Settings settings(const Machine& machine) const;

    /// Null until authenticated, which a simulated machine is from the start, and a read-only one never.
    [[nodiscard]] std::shared_ptr<Control> control() const;
    /// Starts the helper if need be, which may ask for a password, and puts back what a killed one left. Call it on a
    /// thread that lasts: pkexec ends its child with the thread that started it. Returns what the user should be told.
    Strings authenticate(Prompt prompt);
    /// Whether an earlier helper left settings of this machine changed.
    [[nodiscard]] bool hasLeftChanges() const;
    /// Authenticates now if so, so that those changes are not taken for the present settings.
    Strings putBackLeftChanges(Prompt prompt);
    void cancelAuthentication() { cancelled_ = true; }
    [[nodiscard]] bool helperLost() const;
    /// Null unless a helper is running.
    [[nodiscard]] std::shared_ptr<HelperClient> helper() const;

    /// What the user should be told at the start.
    [[nodiscard]] Strings startNotes() const;

private:
    void readStored(const Strings& paths);
    void adoptHelper(const std::shared_ptr<HelperClient>& helper, ModelRegisters registers);
    [[nodiscard]] ModelRegisters registersFrom(CounterAccess& access) const;
    [[nodiscard]] CpuSet untouchedCpus(const std::string& text) const;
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
