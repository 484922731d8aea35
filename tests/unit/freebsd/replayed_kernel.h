#pragma once

#include "os/sysctl_text.h"
#include "support/captures.h"
#include "support/rig.h"

// The output of a real FreeBSD 15.1 kernel on six emulated machines. It is kept next to the checkout, and its README
// says what each file is.
namespace turboscope {

inline const std::string freeBsdOutputFolder = TURBOSCOPE_SOURCE_DIR "/../shared/freebsd-guest/";

class FreeBsdOutput : public testing::Test {
    void SetUp() override {
        if (!std::filesystem::exists(freeBsdOutputFolder)) {
            GTEST_SKIP() << "the output of a FreeBSD kernel is not in ../shared/freebsd-guest";
        }
    }
};

/// Each sysctl's format, as the machine's kernel gave it.
std::map<std::string, SysctlFormat> sysctlFormatsOf(const std::string& machine);
/// The values in a listing of sysctl(8).
std::map<std::string, std::string> sysctlsIn(const std::string& file);
/// The bytes that sysctl(8) printed as this text.
std::string sysctlBytes(SysctlFormat format, const std::string& text);
Timeline timelineOf(const std::string& file);
CheckState stateOf(const Explanation& explanation, Cause cause);

/// Passes for the running kernel: each value reaches the product as bytes of its real type, and no sysctl can be
/// listed. It has the CPUID leaves and model registers of root's capture, but no counters in MSRs.
class ReplayedKernel : public TableOs {
public:
    explicit ReplayedKernel(std::string machine);

    /// Moves on to a reading such as "load-2".
    void advanceTo(const std::string& reading);

    [[nodiscard]] Origin origin() const override { return Origin::Native; }
    [[nodiscard]] bool privileged() const override { return root; }
    Strings list(const std::string& parent) override;
    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override;
    Strings processNames(const std::string& /*path*/) override { return processes; }

    [[nodiscard]] Settings settings();
    [[nodiscard]] std::vector<Knob> knobs();

    bool root = true;
    Strings processes;

private:
    void defineBytes(const std::string& name, const std::string& bytes);

    std::string machine_;
    std::map<std::string, SysctlFormat> formats_;
};

} // namespace turboscope
