#include "import/machines/capture.h"

namespace turboscope {
namespace {

/// A path ends at the first colon, but for those in a powercap zone's name, as in "/intel-rapl:0:1/".
std::size_t pathLength(std::string_view line) {
    for (auto colon = line.find(':'); colon != std::string_view::npos;) {
        const auto end = line.find_first_not_of("0123456789:", colon);
        const bool inZone = line.substr(line.rfind('/', colon)).starts_with("/intel-rapl");
        if (!inZone || end == std::string_view::npos || line[end] != '/') {
            return colon;
        }
        colon = line.find(':', end);
    }
    return std::string_view::npos;
}

/// grep colours its paths and colons where it has been told to do so always.
std::string withoutColours(std::string_view line) {
    std::string plain(takeUntil(line, '\x1b'));
    while (!line.empty()) {
        const std::string_view piece = takeUntil(line, '\x1b');
        const auto end = piece.starts_with('[') ? piece.find_first_not_of("0123456789;", 1) : std::string_view::npos;
        plain += piece.substr(end == std::string_view::npos ? 0 : end + 1);
    }
    return plain;
}

class CaptureParser {
public:
    CaptureParser(LineReader& lines, TableOs& os) : lines_(lines), os_(os) {}

    void run() {
        lines_.limitSize(maxCaptureBytes);
        while (const auto line = lines_.next()) {
            parseLine(withoutColours(*line));
            // A value that was cut may still look like one, so only the missing line end gives it away.
            if (!lines_.lineIsWhole() && !trim(*line).empty() && !line->starts_with('#') && !wholeByItsLook(*line)) {
                throw lines_.error(
                    "the last line has no line ending, so the capture may be truncated; if it is whole, end the line");
            }
        }
        if (!openSysctl_.empty()) {
            throw lines_.error("the capture is truncated: {} does not end", openSysctl_);
        }
        if (nodes_.empty() && registerCpus_.empty()) {
            throw lines_.error("the capture is empty");
        }
        if (ours_ && !nodes_.contains(captureNotes + "/end")) {
            throw lines_.error("the capture is truncated: its closing line is missing");
        }
        finish();
    }

private:
    static bool wholeByItsLook(std::string_view line) {
        const auto fields = words(line);
        return line.starts_with(captureNotes + "/end:") || line.starts_with("</groups>") ||
               (fields[0] == "msr" && fields.back().size() == 18) ||
               (fields[0] == "cpuid" && fields.back().size() == 10);
    }

    void parseLine(std::string_view line) {
        if (!openSysctl_.empty()) {
            nodes_[openSysctl_].append("\n").append(line);
            openSysctl_ = contains(line, "</groups>") ? "" : openSysctl_;
            return;
        }
        const std::string_view text = trim(line);
        std::string_view rest = text;
        const std::string_view first = takeWord(rest);
        if (text.empty() || text[0] == '#') {
            parseComment(text);
        } else if (first == "grep:" || first == "sysctl:" || text.starts_with("```")) {
            return; // The tools' own complaints, and the fence around a capture pasted into a bug report.
        } else if (text[0] == '/') {
            parseFileLine(text);
        } else if (first == "cpuid" || first == "msr") {
            parseRegister(first, words(takeUntil(rest, '#')));
        } else {
            parseSysctl(text);
        }
    }

    void parseFileLine(std::string_view line) {
        const std::size_t length = pathLength(line);
        if (length == std::string_view::npos) {
            throw lines_.error("{} has no colon after its path: the capture is truncated or damaged", quote(line));
        }
        const auto [node, added] = nodes_.try_emplace(std::string(line.substr(0, length)));
        node->second.append(added ? "" : "\n").append(line.substr(length + 1));
        if (node->first == cpuFolder + "/present" || node->first == cpuFolder + "/online") {
            requireCpuList(node->first);
        }
        ours_ = ours_ || node->first == captureNotes + "/version";
    }

    void parseSysctl(std::string_view line) {
        const auto end = line.find_first_of(":=");
        const std::string name(trim(line.substr(0, end)));
        const bool named = end != std::string_view::npos && name.find('.') < name.find(' ') && printable(name) == name;
        if (!named) {
            // sysctl -a prints some values over many lines, and none of those matters here.
            if (sysctlCount_ > 0 && lines_.lineIsWhole()) {
                return;
            }
            throw lines_.error("{} is no line of a capture: expected /path:value, name: value, cpuid or msr",
                               quote(line));
        }
        ++sysctlCount_;
        const std::string& value = nodes_[name] = trim(line.substr(end + 1));
        openSysctl_ = value.starts_with("<groups>") && !contains(value, "</groups>") ? name : "";
    }

    void parseRegister(std::string_view kind, const std::vector<std::string_view>& fields) {
        const bool isMsr = kind == "msr";
        if (fields.size() != (isMsr ? 3 : 7)) {
            throw lines_.error("this {} line has {} fields after its name, not {}: the capture is truncated or damaged",
                               kind, fields.size(), isMsr ? 3 : 7);
        }
        std::vector<std::uint64_t> values;
        for (const std::string_view field : fields) {
            const auto value = parseUnsigned(field, values.empty() ? 10 : 16);
            const std::uint64_t largestField = isMsr && values.size() == 2 ? UINT64_MAX : UINT32_MAX;
            const std::uint64_t largest = values.empty() ? maxCpus - 1 : largestField;
            if (!value || *value > largest) {
                throw lines_.error("{} is not {}", quote(field),
                                   values.empty() ? fmt::format("a CPU number below {}", maxCpus)
                                                  : "a register's hex value");
            }
            values.push_back(*value);
        }
        const int cpu = static_cast<int>(values[0]);
        const auto word = [&](std::size_t i) { return static_cast<std::uint32_t>(values[i]); };
        registerCpus_.insert(cpu);
        if (isMsr) {
            os_.defineMsr(cpu, word(1), values[2]);
        } else {
            os_.defineCpuid(cpu, word(1), word(2), {word(3), word(4), word(5), word(6)});
        }
    }

    /// A dump that was taken from a turbostat header names its model only in turbostat's words.
    void parseComment(std::string_view text) {
        constexpr std::string_view key = "family:model:stepping ";
        vendorWord_ = contains(text, "GenuineIntel") ? 0x756E6547 : vendorWord_;
        vendorWord_ = contains(text, "AuthenticAMD") ? 0x68747541 : vendorWord_;
        if (const auto at = text.find(key); at != std::string_view::npos) {
            text.remove_prefix(at + key.size());
            const auto family = static_cast<std::uint32_t>(parseUnsigned(takeUntil(text, ':'), 16).value_or(0) & 0xFFU);
            const auto model = static_cast<std::uint32_t>(parseUnsigned(takeUntil(text, ':'), 16).value_or(0) & 0xFFU);
            const std::uint32_t low = std::min(family, 0xFU);
            signature_ = (family - low) << 20U | (model >> 4U) << 16U | low << 8U | (model & 0xFU) << 4U;
        }
    }

    void finish() {
        if (const auto allowed = nodes_.find(captureNotes + "/allowed"); allowed != nodes_.end()) {
            os_.setAllowedCpus(tryParseCpuList(allowed->second).value_or(CpuSet()));
        }
        for (auto& [name, value] : nodes_) {
            os_.define(name, std::move(value));
        }
        // Linux has sysctls too, which may be pasted in beside its files.
        if (sysctlCount_ > 0 && !os_.open("/proc/cpuinfo") && os_.list(cpuFolder + "/cpu0/topology").empty()) {
            os_.setPlatform(Platform::FreeBsd);
        }
        for (const int cpu : registerCpus_) {
            // As sysfs would, so that a dump of registers alone has CPUs.
            os_.define(fmt::format("{}/cpu{}/uevent", cpuFolder, cpu), "");
            if (signature_ != 0 && !os_.cpuid(cpu, 1, 0)) {
                os_.defineCpuid(cpu, 0, 0, {1, vendorWord_, 0, 0});
                os_.defineCpuid(cpu, 1, 0, {signature_, 0, 0, 0});
            }
        }
    }

    void requireCpuList(const std::string& name) {
        if (!tryParseCpuList(nodes_[name])) {
            throw lines_.error("{} is not a list of CPUs below the limit of {}", name, maxCpus);
        }
    }

    LineReader& lines_;
    TableOs& os_;
    std::map<std::string, std::string> nodes_;
    std::string openSysctl_;
    std::size_t sysctlCount_ = 0;
    CpuSet registerCpus_;
    std::uint32_t vendorWord_ = 0;
    std::uint32_t signature_ = 0;
    bool ours_ = false;
};

} // namespace

bool isRegisterLine(std::string_view line) {
    const std::string_view kind = takeWord(line);
    return (kind == "msr" || kind == "cpuid") && parseUnsigned(takeWord(line)).has_value();
}

void readCapture(LineReader& lines, TableOs& os) {
    CaptureParser(lines, os).run();
}

std::shared_ptr<TableOs> openCaptures(const Strings& paths) {
    auto os = std::make_shared<TableOs>();
    for (const std::string& path : paths) {
        LineReader lines = LineReader::open(path);
        readCapture(lines, *os);
    }
    return os;
}

std::vector<SourceStatus> capturedSources(Os& os) {
    std::vector<SourceStatus> sources;
    const std::string text = os.text(captureNotes + "/sources");
    for (std::string_view line : words(text, "\n")) {
        const std::string name(takeWord(line));
        const bool usable = takeWord(line) == "usable";
        sources.push_back({name, usable, std::string(trim(line))});
    }
    return sources;
}

} // namespace turboscope
