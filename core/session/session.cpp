#include "session/session.h"

#include "files/output_file.h"
#include "import/open_file.h"
#include "knobs/settings_changer.h"
#include "machine/core_groups.h"
#include "machine/detect/detect.h"
#include "os/native.h"
#include "os/process/identity.h"
#include "sampling/hardware/hardware_reader.h"
#include "session/reader_client.h"
#include "session/stored_clocks.h"
#include "simulator/simulator.h"

#include <filesystem>

namespace turboscope {

Session::Session(const MachineChoice& choice, bool stayRoot) : demo_(choice.demo), readOnly_(choice.readOnly) {
    options_.source = parseClockSource(choice.source);
    options_.passive = choice.passive;
    const std::string untouched = choice.untouched ? checkedCpuText(*choice.untouched) : "";
    if (!choice.demo.empty() && !choice.captures.empty()) {
        throw UsageError("--demo and --machine each name a machine: give one of them");
    }
    if (!stayRoot && elevatedFromUser()) {
        if (choice.demo.empty() && choice.captures.empty()) {
            os_ = nativeOs();
            try {
                if (readOnly_) {
                    const auto helper = std::make_shared<HelperClient>(readOnlyHelperCommand(), cancelled_);
                    adoptHelper(helper, registersFrom(*helper));
                } else {
                    startNotes_ = authenticate(Prompt::Terminal);
                }
            } catch (const Error& failure) {
                startNotes_ = {fmt::format("going on without privilege: {}", failure.what())};
            }
        }
        returnToUser();
    }
    if (!choice.demo.empty()) {
        os_ = std::make_shared<Simulator>(choice.demo, choice.demoClock, choice.demoDay);
        control_ = readOnly_ ? nullptr : std::make_shared<SettingsChanger>(*os_, simulatedJournal_);
    } else if (choice.captures.empty()) {
        os_ = nativeOs();
    } else {
        readStored(choice.captures);
    }
    if (choice.untouched) {
        options_.untouched = untouchedCpus(untouched);
    }
    if (choice.demo.empty() && choice.captures.empty() && !helper_ && !os_->privileged()) {
        startReader();
    }
}

CpuSet Session::untouchedCpus(const std::string& text) const {
    if (const auto listed = tryParseCpuList(text == "none" ? "" : text)) {
        return *listed;
    }
    const Machine machine = live() ? detectMachine(*os_, ModelRegisters()) : *stored_.machine;
    const CpuScope cpus = parseCpuScope(machine, text);
    return cpus.isAll() ? cpusWhere(machine.cpus, &Cpu::id, [](const Cpu&) { return true; }) : cpus.listed();
}

CpuSet Session::touchableCpus() const {
    const auto touchable = [&](const Cpu& cpu) {
        return cpu.online && !(options_.untouched ? options_.untouched->contains(cpu.id) : cpu.isolated);
    };
    return options_.passive ? CpuSet() : cpusWhere(detectMachine(*os_, ModelRegisters()).cpus, &Cpu::id, touchable);
}

void Session::startReader() {
    if (!readerIsInstalled()) {
        return;
    }
    const CpuSet cpus = touchableCpus();
    reader_ = ReaderClient::start(*os_, cpus);
    if (reader_) {
        options_.hardware = openHardware(*os_, reader_, options_.source != ClockSource::Msr, false);
        options_.registers = readModelRegisters(*reader_, cpus);
    }
}

ModelRegisters Session::registersFrom(CounterAccess& access) const {
    return readModelRegisters(access, detectMachine(*os_, ModelRegisters()).online());
}

void Session::adoptHelper(const std::shared_ptr<HelperClient>& helper, ModelRegisters registers) {
    helper_ = helper;
    reader_.reset();
    options_.hardware = openHardware(*os_, helper, options_.source != ClockSource::Msr, true);
    options_.registers = std::move(registers);
    options_.throughHelper = true;
}

void Session::readStored(const Strings& paths) {
    const OpenedFile opened = openMachineFiles(paths, [this](const Update& update) {
        if (!std::holds_alternative<SamplePtr>(update)) {
            stored_.apply(update);
        }
    });
    startNotes_ = opened.notes();
    os_ = opened.os;
}

SamplerOptions Session::samplerOptions() const {
    std::unique_lock lock(mutex_);
    SamplerOptions options = options_;
    lock.unlock();
    if (std::error_code ignored; os_->origin() == Origin::Native && std::filesystem::exists(dataFolder(), ignored)) {
        options.measuredLadder = rememberedTurboLimits(detectMachine(*os_, ModelRegisters()));
    }
    return options;
}

void Session::setPassive(bool passive) {
    const std::lock_guard guard(mutex_);
    options_.passive = passive;
    if (reader_ && !passive && options_.registers->empty()) { // Reading them would have woken a CPU.
        const CpuSet cpus = touchableCpus();
        reader_->prepare(cpus);
        options_.registers = readModelRegisters(*reader_, cpus);
    }
}

MachinePtr Session::describe() const {
    return live() ? Sampler(*os_, samplerOptions()).machine() : stored_.machine;
}

Settings Session::settings(const Machine& machine) const {
    return live() ? readSettings(*os_, machine) : *stored_.settings;
}

std::shared_ptr<Control> Session::control() const {
    const std::lock_guard guard(mutex_);
    return control_;
}

bool Session::helperLost() const {
    const std::lock_guard guard(mutex_);
    return helper_ && helper_->lost();
}

std::shared_ptr<HelperClient> Session::helper() const {
    const std::lock_guard guard(mutex_);
    return helper_ && !helper_->lost() ? helper_ : nullptr;
}

bool Session::hasLeftChanges() const {
    return os_->origin() == Origin::Native && changesWereLeft();
}

Strings Session::authenticate(Prompt prompt) {
    if (!live()) {
        throw UsageError("a capture's settings cannot be changed");
    }
    if (readOnly_) {
        throw UsageError("no setting can be changed, since Turboscope was started with --read-only");
    }
    std::shared_ptr<SettingsChanger> changer;
    std::string recovery;
    if (const std::lock_guard guard(mutex_); !helper_ || !helper_->lost()) {
        changer = control_;
    }
    if (!changer) {
        const auto helper = std::make_shared<HelperClient>(helperCommand(prompt), cancelled_);
        ModelRegisters registers = registersFrom(*helper);
        changer = std::make_shared<SettingsChanger>(*os_, helper, registers);
        recovery = changer->recover();
        const std::lock_guard guard(mutex_);
        adoptHelper(helper, std::move(registers));
        control_ = changer;
    } else if (hasLeftChanges()) {
        recovery = changer->recover();
    }
    return recovery.empty() ? Strings() : Strings{recovery};
}

Strings Session::putBackLeftChanges(Prompt prompt) {
    return hasLeftChanges() ? authenticate(prompt) : Strings();
}

Strings Session::startNotes() const {
    Strings notes = startNotes_;
    if (hasLeftChanges()) {
        notes.emplace_back(leftChangesNote);
    }
    return notes;
}

} // namespace turboscope
