#include "machine/detect/detect_steps.h"
#include "machine/top_clocks.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

using CpuinfoRecord = std::map<std::string, std::string, std::less<>>;

int wholeNumber(double value) {
    return value >= 0 && value < 2e9 ? static_cast<int>(value) : -1;
}

double positive(double value) {
    return value > 0 ? value : missing;
}

std::string fieldOf(const CpuinfoRecord& record, std::string_view key) {
    const auto found = record.find(key);
    return found == record.end() ? "" : found->second;
}

std::map<int, CpuinfoRecord> readCpuinfo(Os& os) {
    std::map<int, CpuinfoRecord> records;
    const std::string text = os.text("/proc/cpuinfo");
    int cpu = -1;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view value = takeUntil(rest, '\n');
        const std::string_view key = trim(takeUntil(value, ':'));
        cpu = key == "processor" ? wholeNumber(parseNumber(value)) : cpu;
        // Beyond the first record, only a CPU's place is of use.
        if (cpu >= 0 && cpu < maxCpus &&
            (records.empty() || records.begin()->first == cpu || key == "processor" || key.ends_with(" id"))) {
            records[cpu].emplace(key, trim(value));
        }
    }
    return records;
}

CpuIdentity identityFrom(const CpuinfoRecord& record, const std::string& modalias) {
    CpuIdentity identity;
    const std::string vendor = fieldOf(record, "vendor_id");
    identity.vendor = vendorWhere(vendor == "GenuineIntel", vendor == "AuthenticAMD" || vendor == "HygonGenuine");
    identity.family = wholeNumber(parseNumber(fieldOf(record, "cpu family")));
    identity.model = wholeNumber(parseNumber(fieldOf(record, "model")));
    identity.brand = join(wordList(fieldOf(record, record.contains("model name") ? "model name" : "cpu")), " ");
    if (const std::string microcode = fieldOf(record, "microcode"); microcode != "0xffffffff") { // Hyper-V hides it.
        identity.microcode = microcode;
    }
    for (auto& flag : wordList(fieldOf(record, "flags"))) {
        identity.flags.insert(std::move(flag));
    }
    if (identity.has("constant_tsc")) {
        identity.tscMhz = positive(std::round(parseNumber(fieldOf(record, "bogomips")) / 2)); // x86 derives it so.
    }
    // "cpu:type:x86,ven0000fam0006mod009A:..."
    if (vendor.empty() && modalias.starts_with("cpu:type:x86,ven") && modalias.size() >= 34) {
        const auto hexAt = [&](std::size_t at) {
            return static_cast<int>(parseUnsigned(modalias.substr(at, 4), 16).value_or(1));
        };
        identity.vendor = vendorWhere(hexAt(16) == 0, hexAt(16) == 2 || hexAt(16) == 9);
        identity.family = hexAt(23);
        identity.model = hexAt(30);
    }
    return identity;
}

void listCpus(Os& os, const std::map<int, CpuinfoRecord>& cpuinfo, Machine& machine) {
    CpuSet present = os.cpuList(cpuFolder + "/present");
    const CpuSet online = os.cpuList(cpuFolder + "/online");
    machine.allCpusListed = !present.empty() || !online.empty();
    if (present.empty()) {
        for (const std::string& name : os.list(cpuFolder)) {
            if (const auto id = name.starts_with("cpu") ? parseUnsigned(name.substr(3)) : std::nullopt;
                id && *id < maxCpus) {
                present.insert(static_cast<int>(*id));
            }
        }
        for (const auto& [id, record] : cpuinfo) {
            present.insert(id);
        }
    }
    present.insert(online.begin(), online.end());
    const CpuSet isolated = os.cpuList(cpuFolder + "/isolated");
    for (const int id : present) {
        Cpu& cpu = machine.cpus.emplace_back();
        cpu.id = id;
        cpu.online =
            online.empty() ? os.text(fmt::format("{}/cpu{}/online", cpuFolder, id)) != "0" : online.contains(id);
        cpu.isolated = isolated.contains(id);
    }
}

void readTopology(Os& os, const std::map<int, CpuinfoRecord>& cpuinfo, Machine& machine) {
    std::map<std::pair<int, int>, int> firstOfCore;
    for (Cpu& cpu : machine.cpus) {
        if (!cpu.online) {
            continue;
        }
        const std::string folder = fmt::format("{}/cpu{}/topology/", cpuFolder, cpu.id);
        const auto record = cpuinfo.find(cpu.id);
        const auto idFrom = [&](const char* file, const char* key) {
            const double listed = record == cpuinfo.end() ? missing : parseNumber(fieldOf(record->second, key));
            return knownOr(os.number(folder + file), listed);
        };
        // Some Arm and POWER kernels give -1 for their only package.
        const double package = idFrom("physical_package_id", "physical id");
        cpu.package = package < 0 ? 0 : wholeNumber(package);
        cpu.core = wholeNumber(idFrom("core_id", "core id"));
        CpuSet siblings = os.cpuList(folder + "thread_siblings_list");
        siblings = siblings.empty() ? os.cpuList(folder + "core_cpus_list") : siblings;
        if (!siblings.empty()) {
            cpu.firstSibling = *siblings.begin();
        } else if (cpu.core >= 0) {
            cpu.firstSibling = firstOfCore.try_emplace({cpu.package, cpu.core}, cpu.id).first->second;
        }
    }
}

void readCoreClasses(Os& os, const Machine& machine, DetectionNotes& notes) {
    for (const auto& [pmu, coreClass] :
         {std::pair("core", performanceClass), {"atom", efficientClass}, {"lowpower", lowPowerClass}}) {
        for (const int cpu : os.cpuList(fmt::format("/sys/devices/cpu_{}/cpus", pmu))) {
            notes.coreClass[cpu] = coreClass;
        }
    }
    if (machine.identity.vendor != Vendor::Other) {
        return; // On x86, capacity also differs between favoured and other cores of one kind.
    }
    std::map<int, int> capacities;
    for (const Cpu& cpu : machine.cpus) {
        if (const int capacity = wholeNumber(os.number(fmt::format("{}/cpu{}/cpu_capacity", cpuFolder, cpu.id)));
            capacity > 0) {
            capacities[cpu.id] = capacity;
        }
    }
    classifyByCapacity(capacities, notes);
}

void addPolicy(Os& os, Machine& machine, const std::string& name, const std::string& folder, int namesake) {
    const std::string driver = os.text(folder + "scaling_driver");
    if (driver.empty() && !os.read(folder + "cpuinfo_max_freq")) {
        return;
    }
    FrequencyPolicy policy{name, folder, os.cpuList(folder + "affected_cpus"), {}};
    policy.cpus = policy.cpus.empty() ? os.cpuList(folder + "related_cpus") : policy.cpus;
    if (policy.cpus.empty()) {
        policy.cpus.insert(namesake);
    }
    std::erase_if(policy.cpus, [&](int id) { return machine.find(id) == nullptr || !machine.find(id)->online; });
    for (const auto& khz : wordList(os.text(folder + "scaling_available_frequencies"))) {
        if (parseNumber(khz) > 0) {
            policy.levelsMhz.push_back(parseNumber(khz) / 1000);
        }
    }
    std::sort(policy.levelsMhz.rbegin(), policy.levelsMhz.rend());
    if (!policy.cpus.empty()) {
        machine.frequencyDriver = driver.empty() ? machine.frequencyDriver : driver;
        machine.policies.push_back(std::move(policy));
    }
}

void listPolicies(Os& os, Machine& machine) {
    for (const Cpu& cpu : machine.cpus) {
        const std::string name = fmt::format("policy{}", cpu.id);
        addPolicy(os, machine, name, fmt::format("{}/cpufreq/{}/", cpuFolder, name), cpu.id);
    }
    if (!machine.policies.empty()) {
        return;
    }
    // Before Linux 4.4 the files lie in each CPU's own folder.
    CpuSet covered;
    for (const Cpu& cpu : machine.cpus) {
        if (!covered.contains(cpu.id)) {
            addPolicy(os, machine, fmt::format("cpu{}", cpu.id), fmt::format("{}/cpu{}/cpufreq/", cpuFolder, cpu.id),
                      cpu.id);
        }
        if (!machine.policies.empty()) {
            covered.insert(machine.policies.back().cpus.begin(), machine.policies.back().cpus.end());
        }
    }
}

void readPolicyClocks(Os& os, const FrequencyPolicy& policy, Machine& machine, DetectionNotes& notes) {
    const auto mhzIn = [&](const char* file) { return positive(os.number(policy.folder + file) / 1000); };
    double baseMhz = mhzIn("base_frequency");
    std::string baseOrigin = "sysfs base_frequency";
    if (!known(baseMhz) && !policy.levelsMhz.empty() && machine.frequencyDriver == "acpi-cpufreq") {
        baseMhz = policy.levelsMhz[hasTurboMarker(policy.levelsMhz) ? 1 : 0];
        baseOrigin = "the firmware's frequency table";
    }
    // Intel's firmware puts other clocks in this file.
    if (!known(baseMhz) && machine.identity.vendor != Vendor::Intel && !machine.frequencyDriver.starts_with("intel")) {
        baseMhz = positive(os.number(fmt::format("{}/cpu{}/acpi_cppc/nominal_freq", cpuFolder, *policy.cpus.begin())));
        baseOrigin = "sysfs acpi_cppc/nominal_freq";
    }
    const double boostCeilingMhz = mhzIn("amd_pstate_max_freq");
    const double maxMhz = knownOr(boostCeilingMhz, mhzIn("cpuinfo_max_freq"));
    const double minMhz = mhzIn("cpuinfo_min_freq");
    for (const int id : policy.cpus) {
        Cpu& cpu = *machine.find(id);
        cpu.minMhz = minMhz;
        cpu.baseMhz = baseMhz;
        cpu.maxMhz = maxMhz;
        cpu.preference = os.number(policy.folder + amdRankingFile);
    }
    // With preferred cores, amd_get_boost_ratio_numerator() in arch/x86/kernel/acpi/cppc.c returns a constant.
    notes.maxIsTheCpusOwn = os.text(policy.folder + "amd_pstate_hw_prefcore") == "disabled";
    notes.baseOrigin = known(baseMhz) ? baseOrigin : notes.baseOrigin;
    notes.maxOrigin = known(boostCeilingMhz) ? "sysfs amd_pstate_max_freq" : "sysfs cpuinfo_max_freq";
}

std::vector<IdleState> readIdleStates(Os& os, int cpu) {
    constexpr std::size_t kernelLimit = 10;
    std::vector<IdleState> states;
    while (states.size() < kernelLimit) {
        const std::string folder = fmt::format("{}/cpu{}/cpuidle/state{}/", cpuFolder, cpu, states.size());
        const auto name = os.read(folder + "name");
        if (!name) {
            break;
        }
        states.push_back({*name, os.text(folder + "desc"), os.number(folder + "latency"),
                          os.text(folder + "default_status") == "disabled"});
    }
    return states;
}

void readTurboSwitch(Os& os, const Machine& machine, DetectionNotes& notes) {
    if (const auto barred = os.read(cpuFolder + "/intel_pstate/no_turbo")) {
        notes.turboSwitchOn = *barred == "0";
    } else if (const auto boost = os.read(cpuFolder + "/cpufreq/boost")) {
        notes.turboSwitchOn = *boost == "1";
        // amd-pstate makes the file on a CPU without boost too; x86's other drivers only where there is boost.
        notes.switchSetsDisableBit = !machine.frequencyDriver.starts_with("amd");
    }
}

double readTickHz(Os& os, const std::string& release) {
    const std::string config = '\n' + os.text("/boot/config-" + release);
    constexpr std::string_view key = "\nCONFIG_HZ=";
    const auto at = config.find(key);
    std::string_view rest = at == std::string::npos ? "" : std::string_view(config).substr(at + key.size());
    return parseNumber(takeWord(rest));
}

} // namespace

void readLinuxMachine(Os& os, Machine& machine, DetectionNotes& notes) {
    const auto cpuinfo = readCpuinfo(os);
    machine.identity =
        identityFrom(cpuinfo.empty() ? CpuinfoRecord() : cpuinfo.begin()->second, os.text(cpuFolder + "/modalias"));
    notes.turboFlagRead = !machine.identity.flags.empty();
    if (const auto release = os.read("/proc/sys/kernel/osrelease")) {
        machine.kernel = "Linux " + *release;
        machine.tickHz = readTickHz(os, *release);
    }
    listCpus(os, cpuinfo, machine);
    readTopology(os, cpuinfo, machine);
    readCoreClasses(os, machine, notes);
    listPolicies(os, machine);
    for (const FrequencyPolicy& policy : machine.policies) {
        readPolicyClocks(os, policy, machine, notes);
    }
    if (driverListsEveryClock(machine)) {
        readLinuxBoostRanges(os, machine, notes);
    }
    readTurboSwitch(os, machine, notes);
    machine.idleDriver = os.text(cpuFolder + "/cpuidle/current_driver");
    machine.idleDriver = machine.idleDriver == "none" ? "" : machine.idleDriver;
    for (Cpu& cpu : machine.cpus) {
        cpu.idleStates = cpu.online ? readIdleStates(os, cpu.id) : std::vector<IdleState>();
    }
    readLinuxL3Domains(os, machine);
    readLinuxCoreCaches(os, machine, notes);
    readLinuxThrottlePoint(os, machine);
    machine.virtualMachine = machine.identity.vendor == Vendor::Other && isGuestWithoutFlag(os, machine);
}

} // namespace turboscope
