#pragma once

#include "knobs/settings_changer.h"
#include "machine/detect/detect.h"
#include "support/faulty_simulator.h"
#include "support/files.h"

namespace turboscope {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline const std::string noTurboNode = cpuFolder + "/intel_pstate/no_turbo";

inline std::string policyNode(int cpu, std::string_view file) {
    return fmt::format("{}/cpufreq/policy{}/{}", cpuFolder, cpu, file);
}

/// Notes each write, and lets a test step in before it.
template <typename Base>
class WithWriteLog : public Base {
public:
    using Base::Base;

    int write(const std::string& name, const std::string& value) override {
        if (const auto code = intercept ? intercept(name, value) : std::nullopt) {
            return *code;
        }
        writes_.push_back(replaceAll(replaceAll(name, cpuFolder + "/", ""), "cpufreq/policy", "policy") + '=' + value);
        return Base::write(name, value);
    }

    /// As "node=value", since the last call.
    Strings takeWrites() { return std::exchange(writes_, {}); }

    /// A code that it returns is the write's result, and the node is left alone.
    std::function<std::optional<int>(const std::string& node, const std::string& value)> intercept;

private:
    Strings writes_;
};

class Demo : public WithWriteLog<FaultySimulator> {
public:
    explicit Demo(const std::string& model) : WithWriteLog(model, Clock::Fake) {}
};

/// Two CPUs under amd-pstate-epp or acpi-cpufreq. As in the kernel, a limit reads as the least of several requests.
class LinuxBox : public WithWriteLog<TableOs> {
public:
    explicit LinuxBox(const std::string& driver);

    static constexpr double noLimitKhz = 2147483647;
    std::array<double, 2> requestKhz{noLimitKhz, noLimitKhz};
    double heatKhz = noLimitKhz;

private:
    void definePolicy(int cpu, const std::string& driver);
    [[nodiscard]] double topKhz() const;

    bool table_;
    bool boost_ = true;
};

/// Two CPUs under FreeBSD's hwpstate_intel.
class HwpBox : public WithWriteLog<TableOs> {
public:
    HwpBox();
};

inline NamedValues settingsOf(Os& os) {
    return listSettings(readSettings(os, detectMachine(os, std::nullopt)));
}

inline std::vector<Knob> knobsOf(Os& os) {
    const Machine machine = detectMachine(os, std::nullopt);
    return listKnobs(os, machine, readSettings(os, machine));
}

/// A machine with a tuner on it.
template <typename Box>
struct Rig {
    template <typename... Arguments>
    explicit Rig(const Arguments&... arguments) : os(arguments...) {}

    /// Each returns the writes that it took.
    Strings set(std::string_view change) {
        os.takeWrites();
        changer.set(parseChange(change));
        return os.takeWrites();
    }
    Strings revert(const std::string& knob = "") {
        os.takeWrites();
        changer.revert(knob);
        return os.takeWrites();
    }

    Strings inForce() {
        Strings described;
        for (const ChangeInForce& each : changer.changes()) {
            described.push_back(describeChange(each.change));
        }
        return described;
    }

    Box os;
    Journal journal;
    SettingsChanger changer{os, journal};
};

} // namespace turboscope
