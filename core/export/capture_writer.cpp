#include "export/capture_writer.h"

#include "helper/node_table.h"
#include "knobs/reading/event_timers.h"
#include "knobs/registry.h"
#include "machine/detect/detect.h"
#include "machine/devices/power_supply.h"
#include "machine/devices/survey.h"
#include "machine/gpu_metrics.h"
#include "machine/gpu_metrics_file.h"
#include "machine/registers.h"

namespace turboscope {
namespace {

class CaptureWriter {
public:
    CaptureWriter(Os& os, const Machine& machine) : os_(os), machine_(machine) {}

    std::string run() {
        addLines(captureNotes + "/version", "1");
        if (machine_.simulated()) {
            addLines(captureNotes + "/origin", "simulated");
        }
        if (const auto allowed = os_.allowedCpus()) {
            addLines(captureNotes + "/allowed", formatCpuList(*allowed));
        }
        for (const SourceStatus& source : machine_.sources) {
            addLines(captureNotes + "/sources",
                     fmt::format("{} {} {}", source.name, source.usable ? "usable" : "unusable", source.reason));
        }
        if (machine_.privileged) {
            addLines(captureNotes + "/privileged", "1");
        }
        if (machine_.bootArguments) {
            addLines(captureNotes + "/boot-arguments",
                     machine_.bootArguments->empty() ? "none" : *machine_.bootArguments);
        }
        addDaemons();
        if (machine_.platform == Platform::Linux) {
            addLinux();
        } else {
            addFreeBsd();
        }
        addTunables();
        addPowerSupply();
        addLines(capturedDevicesNode, captureDevices(os_, machine_));
        addRegisters();
        addLines(captureNotes + "/end", "1");
        return std::move(text_);
    }

private:
    /// Leaves out any line that could identify a board, and with `keep`, those that do not start so.
    void addLines(const std::string& path, std::string_view content, std::string_view keep = "") {
        for (const std::string_view line : words(content, "\n")) {
            if (line.starts_with(keep) && !lowerCase(line.substr(0, 6)).starts_with("serial")) {
                text_ += fmt::format("{}:{}\n", path, line);
            }
        }
    }

    /// A knob's file may be in a folder that is captured whole, and a second line would read as more of its value.
    void addFile(const std::string& path) {
        if (files_.insert(path).second) {
            addLines(path, os_.text(path));
        }
    }

    void addFolder(const std::string& folder) {
        for (const std::string& name : os_.list(folder)) {
            if (name != "uevent") {
                addFile(fmt::format("{}/{}", folder, name));
            }
        }
    }

    /// Left out where powerd may be hidden from this user, since "none" would then be a guess.
    void addDaemons() {
        if (const Settings settings = readSettings(os_, machine_); settings.powerd != Powerd::Unknown) {
            addLines(captureNotes + "/daemons", settings.daemons.empty() ? "none" : join(settings.daemons, " "));
        }
    }

    void addLinux() {
        // The rest of the command line may name disks and hosts.
        addLines("/proc/cmdline", join(idleBootArguments(os_.text("/proc/cmdline")), " "));
        addLines(capturedGpuMetricsNode, tableToHex(GpuMetricsFile(os_, machine_).firstTable()));
        // These come from files that name the board, or whose paths a capture cannot hold.
        if (known(machine_.criticalC)) {
            addLines(captureNotes + "/critical-c", fmt::format("{:g}", machine_.criticalC));
            addLines(captureNotes + "/throttle-offset-c", fmt::format("{:g}", machine_.throttleOffsetC));
        }
        if (machine_.identity.vendor == Vendor::Other) {
            addLines(captureNotes + "/guest", machine_.virtualMachine ? "1" : "0");
        }
        for (const char* file : {"/proc/cpuinfo", "/proc/sys/kernel/osrelease", "/sys/devices/cpu_core/cpus",
                                 "/sys/devices/cpu_atom/cpus", "/sys/devices/cpu_lowpower/cpus"}) {
            addFile(file);
        }
        addLines("/proc/stat", os_.text("/proc/stat"), "cpu");
        const std::string config = "/boot/config-" + os_.text("/proc/sys/kernel/osrelease");
        addLines(config, os_.text(config), "CONFIG_HZ=");
        for (const char* name : {"online", "present", "isolated", "nohz_full", "modalias", "cpufreq/boost"}) {
            addFile(fmt::format("{}/{}", cpuFolder, name));
        }
        for (const char* name : {"cpuidle", "intel_pstate", "amd_pstate", "smt"}) {
            addFolder(fmt::format("{}/{}", cpuFolder, name));
        }
        addFile(clocksourceFolder + "available_clocksource");
        addFile(clocksourceFolder + "current_clocksource");
        for (const FrequencyPolicy& policy : machine_.policies) {
            addFolder(policy.folder.substr(0, policy.folder.size() - 1));
        }
        for (const PowerZone& zone : listPowerZones(os_)) {
            addFolder(zone.folder.substr(0, zone.folder.size() - 1));
        }
        for (const Cpu& cpu : machine_.cpus) {
            const std::string folder = fmt::format("{}/cpu{}/", cpuFolder, cpu.id);
            for (const char* name : {"online", "cpu_capacity", "power/pm_qos_resume_latency_us"}) {
                addFile(folder + name);
            }
            for (const char* name : {"topology", "acpi_cppc", "thermal_throttle"}) {
                addFolder(folder + name);
            }
            for (const std::string& cache : cacheFolders(os_, cpu.id)) {
                for (const char* name : {"level", "type", "size", "shared_cpu_list"}) {
                    addFile(cache + name);
                }
            }
            for (std::size_t state = 0; state < cpu.idleStates.size(); ++state) {
                addFolder(fmt::format("{}cpuidle/state{}", folder, state));
            }
        }
    }

    void addSysctl(const std::string& name) {
        if (const auto value = os_.read(name)) {
            text_ += fmt::format("{}: {}\n", name, *value);
        }
    }

    void addFreeBsd() {
        for (const char* name : {"hw.model", "hw.ncpu", "hw.acpi.cpu.cx_lowest", "kern.osrelease", "kern.hz",
                                 "kern.vm_guest", "kern.cp_times", "kern.sched.topology_spec",
                                 "kern.sched.ule.topology_spec", "kern.timecounter.choice", "kern.timecounter.hardware",

                                 "machdep.tsc_freq", "machdep.idle", "dev.cpufreq.0.freq_driver", "dev.est.0.%parent",
                                 "dev.hwpstate.0.%parent", "dev.hwpstate_intel.0.%parent", "machdep.hwpstate_pkg_ctrl",
                                 "dev.cpu.0.coretemp.tjmax"}) {
            addSysctl(name);
        }
        for (const std::string& timer : freeBsdTimers(os_.text("kern.eventtimer.choice"))) {
            addSysctl(eventTimerFlagsNode(timer));
        }
        if (!machine_.policies.empty() && !machine_.policies.front().levelsMhz.empty()) {
            addSysctl("dev.cpu.0.freq"); // Under hwpstate_intel even one read does harm.
        }
        for (const Cpu& cpu : machine_.cpus) {
            for (const char* name : {"freq_levels", "cx_supported", "cx_lowest", "cx_method", "cx_usage",
                                     "cx_usage_counters", "temperature"}) {
                addSysctl(fmt::format("dev.cpu.{}.{}", cpu.id, name));
            }
            addSysctl(fmt::format("dev.hwpstate_intel.{}.epp", cpu.id));
            addSysctl(fmt::format("dev.hwpstate_amd.{}.epp", cpu.id));
        }
    }

    void addTunables() {
        for (const KnobDefinition& knob : knobDefinitions()) {
            if (!knob.tunable || knob.tunable->platform != machine_.platform) {
                continue;
            }
            for (const Strings& nodes : {knob.tunable->nodes, knob.tunable->alsoCaptured}) {
                for (const std::string& node : nodes) {
                    machine_.platform == Platform::Linux ? addFile(node) : addSysctl(node);
                }
            }
        }
    }

    void addPowerSupply() {
        for (const std::string& node : PowerSupplyReader(os_).nodes()) {
            // A colon, as in a USB-C port's name, would end the path.
            machine_.platform == Platform::Linux ? addLines(replaceAll(node, ":", "-"), os_.text(node))
                                                 : addSysctl(node);
        }
    }

    void addRegisters() {
        // Each leaf and subleaf. Leaf 3, the processor's serial number, is not among these.
        constexpr auto leaves = std::to_array<std::pair<std::uint32_t, std::uint32_t>>(
            {{0, 0},          {1, 0},          {4, 0},          {4, 1},          {4, 2},          {4, 3},
             {6, 0},          {7, 0},          {0xB, 0},        {0xB, 1},        {0x15, 0},       {0x16, 0},
             {0x1A, 0},       {0x80000002, 0}, {0x80000003, 0}, {0x80000004, 0}, {0x80000007, 0}, {0x80000008, 0},
             {0x8000001D, 0}, {0x8000001D, 1}, {0x8000001D, 2}, {0x8000001D, 3}, {0x8000001E, 0}});
        for (const int cpu : machine_.online()) {
            for (const auto& [leaf, subleaf] : leaves) {
                if (const auto value = os_.cpuid(cpu, leaf, subleaf)) {
                    text_ += fmt::format("cpuid {} {:#x} {:#x} {:#010x} {:#010x} {:#010x} {:#010x}\n", cpu, leaf,
                                         subleaf, value->eax, value->ebx, value->ecx, value->edx);
                }
            }
        }
        for (const auto& [where, value] : readModelRegisters(os_, machine_.online())) {
            text_ += fmt::format("msr {} {:#x} {:#018x}\n", where.first, where.second, value);
        }
    }

    Os& os_;
    const Machine& machine_;
    std::string text_;
    std::set<std::string> files_;
};

} // namespace

std::string writeCapture(Os& os, const Machine& machine) {
    return CaptureWriter(os, machine).run();
}

} // namespace turboscope
