#include "machine/detect/detect_steps.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

struct TopologyGroup {
    CpuSet cpus;
    bool threadsOfOneCore = false;
    bool sharesCache = false;
    bool sharesL3 = false;
    bool sharesL2 = false;
};

/// The kernel prints topology_spec from a fixed template, so a scan serves, and keeps an XML parser out of the helper.
std::vector<TopologyGroup> readTopologyGroups(Os& os) {
    const std::string spec = os.read("kern.sched.topology_spec").value_or(os.text("kern.sched.ule.topology_spec"));
    std::vector<TopologyGroup> groups;
    for (auto at = spec.find("<group "); at != std::string::npos;) {
        const auto next = spec.find("<group ", at + 1);
        const std::string_view own = std::string_view(spec).substr(at, next - at);
        std::string_view list = own.substr(std::min(own.size(), own.find("<cpu ")));
        takeUntil(list, '>');
        groups.push_back({tryParseCpuList(takeUntil(list, '<')).value_or(CpuSet()),
                          contains(own, "\"THREAD\"") || contains(own, "\"SMT\"") || contains(own, "\"HTT\""),
                          !contains(own, "cache-level=\"0\""), contains(own, "cache-level=\"3\""),
                          contains(own, "cache-level=\"2\"")});
        at = next;
    }
    return groups;
}

void numberCores(const std::vector<TopologyGroup>& groups, Machine& machine) {
    for (const TopologyGroup& group : groups) {
        for (const int id : group.threadsOfOneCore ? group.cpus : CpuSet()) {
            if (Cpu* cpu = machine.find(id)) {
                cpu->firstSibling = *group.cpus.begin();
            }
        }
    }
    std::map<int, int> coreNumbers;
    for (Cpu& cpu : machine.cpus) {
        if (cpu.firstSibling >= 0) {
            cpu.core = coreNumbers.try_emplace(cpu.firstSibling, static_cast<int>(coreNumbers.size())).first->second;
        }
    }
}

/// Where NUMA nodes divide one cache, their groups repeat its level, so the outermost group counts.
void listL3Domains(const std::vector<TopologyGroup>& groups, Machine& machine) {
    CpuSet unplaced = machine.online();
    for (const TopologyGroup& group : groups) {
        if (CpuSet cpus = group.sharesL3 ? intersection(group.cpus, unplaced) : CpuSet(); !cpus.empty()) {
            unplaced = without(unplaced, cpus);
            machine.l3Domains.push_back({std::move(cpus)});
        }
    }
    std::ranges::sort(machine.l3Domains, {}, &L3Domain::cpus);
}

/// The kernel lists only the caches that CPUs share, and no sizes. CPUID adds those.
void listCoreCaches(const std::vector<TopologyGroup>& groups, const Machine& machine, DetectionNotes& notes) {
    CpuSet unplaced = machine.online();
    const auto addL2 = [&](const CpuSet& sharing) {
        if (const CpuSet cpus = intersection(sharing, unplaced); !cpus.empty()) {
            unplaced = without(unplaced, cpus);
            notes.caches.push_back({.level = CacheLevel::L2, .count = 1, .cpus = cpus});
        }
    };
    for (const TopologyGroup& group : groups) {
        addL2(group.sharesL2 ? group.cpus : CpuSet());
    }
    for (const CpuSet& core : groups.empty() ? std::vector<CpuSet>() : machine.cores()) {
        notes.caches.push_back({.level = CacheLevel::L1Data, .count = 1, .cpus = core});
        notes.caches.push_back({.level = CacheLevel::L1Instructions, .count = 1, .cpus = core});
        addL2(core);
    }
}

void placeCpus(Os& os, Machine& machine, DetectionNotes& notes) {
    const auto groups = readTopologyGroups(os);
    CpuSet ids = groups.empty() ? CpuSet() : groups.front().cpus;
    const double count =
        std::min<double>(knownOr(os.number("hw.ncpu"), knownOr(os.number("kern.smp.cpus"), 0)), maxCpus);
    const bool listedInGroup = !ids.empty();
    for (int id = 0; id < count && !listedInGroup; ++id) {
        ids.insert(id);
    }
    for (const std::string& name : os.list("dev.cpu")) {
        if (const auto id = parseUnsigned(name); id && *id < maxCpus) {
            ids.insert(static_cast<int>(*id));
        }
    }
    machine.allCpusListed = listedInGroup || count > 0;
    const bool alone = count == 1 && ids.size() == 1;
    const bool onePackage = alone || (!groups.empty() && (groups.front().sharesCache || ids.size() == 1));
    for (const int id : ids) {
        Cpu& cpu = machine.cpus.emplace_back();
        cpu.id = id;
        cpu.package = onePackage ? 0 : -1;
        cpu.firstSibling = groups.empty() && !alone ? -1 : id;
    }
    numberCores(groups, machine);
    listL3Domains(groups, machine);
    listCoreCaches(groups, machine, notes);
}

/// "C1/1/1 C2/3/104" is position, ACPI type and latency; before 9.3 the type is left out.
std::vector<IdleState> readCxStates(Os& os, int cpu) {
    const Strings supported = wordList(os.text(fmt::format("dev.cpu.{}.cx_supported", cpu)));
    const Strings methods = wordList(os.text(fmt::format("dev.cpu.{}.cx_method", cpu)));
    constexpr std::size_t kernelLimit = 8;
    std::vector<IdleState> states;
    for (std::size_t i = 0; i < std::min(kernelLimit, (supported.empty() ? methods : supported).size()); ++i) {
        const auto fields = i < supported.size() ? words(supported[i], "/") : std::vector<std::string_view>();
        Strings description;
        if (fields.size() == 3) {
            description.push_back(fmt::format("ACPI type {}", fields[1]));
        }
        if (i < methods.size()) {
            description.push_back(methods[i].substr(methods[i].find('/') + 1));
        }
        states.push_back({fmt::format("C{}", i + 1), join(description, ", "),
                          fields.size() > 1 ? parseNumber(fields.back()) : missing, false,
                          fields.size() == 3 ? static_cast<int>(parseUnsigned(fields[1]).value_or(0)) : 0});
    }
    return states;
}

/// One policy: under a table driver, a write to CPU 0's level sets every CPU.
void readLevels(Os& os, Machine& machine, DetectionNotes& notes) {
    FrequencyPolicy policy{"dev.cpu.0", "dev.cpu.0.", machine.online(), {}};
    for (const std::string& level : wordList(os.text("dev.cpu.0.freq_levels"))) {
        if (const double mhz = parseNumber(level.substr(0, level.find('/'))); mhz > 0) {
            policy.levelsMhz.push_back(mhz);
        }
    }
    std::string& driver = machine.frequencyDriver = os.text("dev.cpufreq.0.freq_driver");
    driver.erase(driver.find_last_not_of("0123456789") + 1);
    for (const char* name : {"hwpstate_intel", "hwpstate_amd", "est", "hwpstate"}) {
        if (driver.empty() &&
            (os.read(fmt::format("dev.{}.0.%parent", name)) || os.read(fmt::format("dev.{}.0.epp", name)))) {
            driver = name;
        }
    }
    if (policy.levelsMhz.empty() && driver.empty()) {
        return;
    }
    if (policy.levelsMhz.size() < 2 || driver == "hwpstate_intel") {
        policy.levelsMhz.clear(); // One nominal entry, which bounds nothing.
    } else {
        for (Cpu& cpu : machine.cpus) {
            cpu.minMhz = policy.levelsMhz.back();
            cpu.baseMhz = policy.levelsMhz[hasTurboMarker(policy.levelsMhz) ? 1 : 0];
            cpu.maxMhz = policy.levelsMhz.front();
        }
        notes.baseOrigin = notes.maxOrigin = "dev.cpu.0.freq_levels";
    }
    machine.policies.push_back(std::move(policy));
}

} // namespace

void readFreeBsdMachine(Os& os, Machine& machine, DetectionNotes& notes) {
    machine.identity.brand = join(wordList(os.text("hw.model")), " ");
    machine.identity.tscMhz = std::round(os.number("machdep.tsc_freq") / 1e6);
    if (const auto release = os.read("kern.osrelease")) {
        machine.kernel = "FreeBSD " + *release;
    }
    machine.tickHz = os.number("kern.hz");
    machine.virtualMachine = os.read("kern.vm_guest").value_or("none") != "none";
    machine.bareMetal = os.text("kern.vm_guest") == "none";
    const std::string critical = os.text("dev.cpu.0.coretemp.tjmax"); // "100.0C"
    machine.criticalC = parseNumber(critical.substr(0, critical.find('C')));
    machine.idleDriver = os.text("machdep.idle");
    placeCpus(os, machine, notes);
    readLevels(os, machine, notes);
    for (Cpu& cpu : machine.cpus) {
        cpu.idleStates = readCxStates(os, cpu.id);
    }
}

} // namespace turboscope
