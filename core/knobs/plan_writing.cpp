#include "knobs/plan_writing.h"

#include "helper/shared_timeout.h"
#include "knobs/definitions/device_knobs.h"

namespace turboscope {
namespace {

std::string describeRefusal(const Write& write, int code) {
    if (code == EPERM && write.node.ends_with("no_turbo")) {
        return "the firmware has disabled turbo";
    }
    if (code == EPERM && write.node.ends_with("/pcie_aspm/parameters/policy")) {
        return "the firmware keeps the links' power saving to itself";
    }
    constexpr int linuxNoData = 61; // ENODATA, which drivers/powercap/powercap_sys.c gives for a locked limit.
    if (code == linuxNoData && write.node.ends_with("power_limit_uw")) {
        return "the firmware has locked the limit";
    }
    const bool barred = code == EPERM || code == EACCES || code == EROFS;
    return fmt::format("{} {} to {}: {}", barred ? "not permitted to write" : "the kernel refused",
                       quote(write.value.value_or("")), write.node, errnoText(code));
}

void throwIfDeviceHasGone(Os& os, const std::string& knob, const std::string& node) {
    if (isDeviceKnob(knob) && !os.read(node)) {
        throw Error("{} cannot be changed: its device has gone", knob);
    }
}

bool hasTakenEffect(Os& os, const Write& write) {
    const std::string now = os.text(write.node);
    // A limit that is not the user's stays under a higher cap.
    return write.readsAs(now, write.expected) ||
           (write.mayBeCapped && now == write.found && parseNumber(now) < parseNumber(write.expected));
}

/// The CPUs that have to be online for the node to take this value.
CpuSet cpusNeededBy(const std::string& node, const std::string& value) {
    if (node.ends_with("/smp_affinity_list") || node.ends_with("/cpuset.cpus")) {
        return tryParseCpuList(value).value_or(CpuSet());
    }
    for (const std::string& stem : {cpuFolder + "/cpufreq/policy", cpuFolder + "/cpu"}) {
        if (node.starts_with(stem) && !node.ends_with("/online")) {
            std::string_view rest = std::string_view(node).substr(stem.size());
            return tryParseCpuList(takeUntil(rest, '/')).value_or(CpuSet());
        }
    }
    return {};
}

} // namespace

void writeAndVerify(Os& os, SettingsWriter& writer, std::uint32_t id, const std::string& knob,
                    std::vector<Write>& writes) {
    const auto requests = mapped(writes, [](const Write& write) {
        return NodeRequest{write.node, write.value, write.mayBeCapped};
    });
    if (const auto refused = writer.write(id, knob, requests)) {
        const auto write =
            std::ranges::find_if(writes, [&](const Write& each) { return each.value && each.node == refused->node; });
        throwIfDeviceHasGone(os, knob, refused->node);
        throw Error("{}", describeRefusal(write != writes.end() ? *write : Write{refused->node}, refused->code));
    }
    SharedTimeout timeout(os);
    for (const Write& write : writes) {
        if (write.value && !timeout.waitUntil([&] { return hasTakenEffect(os, write); })) {
            throwIfDeviceHasGone(os, knob, write.node);
            if (isLinkNode(write.node) && write.value == "1") {
                throw Error("{} did not take: the kernel accepted it, but the firmware or the ASPM policy leaves this "
                            "link's power saving off; set aspm-powersave=on first",
                            knob);
            }
            throw Error("the kernel took {} for {}, but it reads {}", quote(*write.value), write.node,
                        quote(os.text(write.node)));
        }
    }
    if (std::ranges::any_of(writes, [](const Write& write) { return write.node.ends_with("_freq"); })) {
        os.sleep(0.02); // For the limits that move only as a side effect.
    }
    for (Write& write : writes) {
        write.seen = write.value ? os.text(write.node) : "";
    }
}

bool overwritten(Os& os, const Write& write) {
    const auto now = os.read(write.node);
    return now && now != write.seen && now != write.value && !write.readsAs(*now, write.expected);
}

std::string describeStuck(Os& os, const std::vector<UndoReport>& reports) {
    const bool freeBsd = os.platform() == Platform::FreeBsd;
    const CpuSet online = os.cpuList(cpuFolder + "/online");
    CpuSet offline;
    Strings waitingKnobs;
    Strings commands;
    for (const UndoReport& report : reports) {
        for (const auto& [node, value] : report.stuck) {
            if (const CpuSet absent = without(cpusNeededBy(node, value), online); !absent.empty()) {
                offline.insert(absent.begin(), absent.end());
                addOnce(waitingKnobs, report.knob);
            } else {
                addOnce(commands, freeBsd ? fmt::format("sysctl {}={}", node, shellQuote(value))
                                          : fmt::format("echo {} | sudo tee {}", shellQuote(value), shellQuote(node)));
            }
        }
    }
    Strings steps;
    if (!offline.empty()) {
        steps.push_back(fmt::format("{} cannot be put back on {}, which {} offline: bring {} online, then run "
                                    "turboscope-cli restore",
                                    join(waitingKnobs, " and "), describeCpus(offline),
                                    offline.size() == 1 ? "is" : "are", offline.size() == 1 ? "it" : "them"));
    }
    if (!commands.empty()) {
        steps.push_back("could not put everything back; these commands do it: " + join(commands, "; "));
    }
    return join(steps, "; ");
}

} // namespace turboscope
