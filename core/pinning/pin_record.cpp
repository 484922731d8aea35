#include "pinning/pin_record.h"

#include "base/error.h"

namespace turboscope {
namespace {

CpuSet recordedCpus(const Json& list) {
    const auto text = list.get<std::string>();
    return text.empty() ? CpuSet() : parseCpuList(text);
}

} // namespace

std::string bootOf(Os& os) {
    return os.platform() == Platform::Linux ? os.text("/proc/sys/kernel/random/boot_id") : "";
}

Json pinRecordToJson(const PinRecord& record) {
    Json threads = Json::array();
    for (const auto& [thread, mask] : record.ownMasks) {
        threads.push_back({{"id", thread.first}, {"start", thread.second}, {"cpus", formatCpuList(mask)}});
    }
    Json heirs = Json::array();
    for (const ProgramId& heir : record.heirs) {
        heirs.push_back({{"pid", heir.pid}, {"start", heir.start}});
    }
    return {{"boot", record.boot},
            {"pid", record.program.pid},
            {"start", record.program.start},
            {"group", record.group},
            {"session", record.session},
            {"machine_cpus", formatCpuList(record.machineCpus)},
            {"online_cpus", formatCpuList(record.onlineCpus)},
            {"asked", formatCpuList(record.asked)},
            {"given", formatCpuList(record.given)},
            {"threads", threads},
            {"newcomers_cpus", formatCpuList(record.newcomersMask)},
            {"latest_start", record.latestStart},
            {"latest_started", record.latestStarted},
            {"heirs", heirs},
            {"awaited_cpus", formatCpuList(record.awaitedCpus)}};
}

std::optional<PinRecord> parsePinRecord(std::string_view text) {
    const auto programIn = [](const Json& json) {
        return ProgramId{json.at("pid").get<int>(), json.at("start").get<std::uint64_t>()};
    };
    try {
        const Json json = parseJson(text);
        PinRecord record{.boot = textAt(json, "boot"),
                         .program = programIn(json),
                         .group = integerAt(json, "group", 0),
                         .session = integerAt(json, "session", 0),
                         .machineCpus = recordedCpus(json.at("machine_cpus")),
                         .onlineCpus = recordedCpus(json.at("online_cpus")),
                         .asked = recordedCpus(json.at("asked")),
                         .given = recordedCpus(json.at("given")),
                         .newcomersMask = recordedCpus(json.at("newcomers_cpus")),
                         .latestStart = json.at("latest_start").get<std::uint64_t>(),
                         .latestStarted = json.at("latest_started").get<std::set<int>>(),
                         .awaitedCpus = recordedCpus(json.at("awaited_cpus"))};
        for (const Json& thread : arrayAt(json, "threads")) {
            const ThreadKey key(thread.at("id").get<int>(), thread.at("start").get<std::uint64_t>());
            record.ownMasks[key] = recordedCpus(thread.at("cpus"));
        }
        for (const Json& heir : arrayAt(json, "heirs")) {
            record.heirs.insert(programIn(heir));
        }
        return record;
    } catch (const Json::exception&) {
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace turboscope
