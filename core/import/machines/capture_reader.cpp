#include "import/machines/capture_reader.h"

namespace turboscope {

bool isRegisterLine(std::string_view line) {
    const std::string_view kind = takeWord(line);
    return (kind == "msr" || kind == "cpuid") && parseUnsigned(takeWord(line)).has_value();
}

bool CaptureReader::take(std::string_view line) {
    if (line.starts_with('#') && contains(line, "CPUID")) {
        takeModelComment(line);
        return true;
    }
    if (isRegisterLine(line)) {
        takeRegister(line);
    } else if (!takeNote(line)) {
        return false;
    }
    found_ = true;
    return true;
}

bool CaptureReader::takeNote(std::string_view line) {
    if (!line.starts_with(captureNotes)) {
        return false;
    }
    line.remove_prefix(captureNotes.size());
    if (line.starts_with("/version:")) {
        ours_ = true;
    } else if (line.starts_with("/end:")) {
        ended_ = true;
    } else if (takeUntil(line, ':') == "/allowed") {
        os_.setAllowedCpus(tryParseCpuList(line).value_or(CpuSet()));
    } else {
        return false;
    }
    return true;
}

void CaptureReader::takeRegister(std::string_view line) {
    const std::string_view kind = takeWord(line);
    const auto fields = words(takeUntil(line, '#'));
    const bool isMsr = kind == "msr";
    if (const std::size_t expected = isMsr ? 3 : 7; fields.size() != expected) {
        throw lines_.error("this {} line has {} fields after its name, not {}: the capture is truncated or damaged",
                           kind, fields.size(), expected);
    }
    const auto number = parseUnsigned(fields[0]).value_or(maxCpus);
    if (number >= maxCpus) {
        throw lines_.error("{} is not a CPU number below {}", quote(fields[0]), maxCpus);
    }
    const auto hex = [&](std::size_t i, std::uint64_t largest) {
        const auto value = parseUnsigned(fields[i], 16);
        if (!value || *value > largest) {
            throw lines_.error("{} is not a register's hex value", quote(fields[i]));
        }
        return *value;
    };
    const auto word = [&](std::size_t i) { return static_cast<std::uint32_t>(hex(i, UINT32_MAX)); };
    const int cpu = static_cast<int>(number);
    registerCpus_.insert(cpu);
    if (isMsr) {
        os_.defineMsr(cpu, word(1), hex(2, UINT64_MAX));
    } else {
        os_.defineCpuid(cpu, word(1), word(2), {word(3), word(4), word(5), word(6)});
    }
    // A value that was cut may still look like one, unless it has all its digits.
    if (!lines_.lineIsWhole() && fields.back().size() != (isMsr ? 18 : 10)) {
        throw lines_.error(
            "the last line has no line ending, so the capture may be truncated; if it is whole, end the line");
    }
}

/// A dump that was taken from a turbostat header names its model only in turbostat's words.
void CaptureReader::takeModelComment(std::string_view line) {
    constexpr std::string_view key = "family:model:stepping ";
    vendorWord_ = contains(line, "GenuineIntel") ? 0x756E6547 : vendorWord_;
    vendorWord_ = contains(line, "AuthenticAMD") ? 0x68747541 : vendorWord_;
    if (const auto at = line.find(key); at != std::string_view::npos) {
        line.remove_prefix(at + key.size());
        const auto family = static_cast<std::uint32_t>(parseUnsigned(takeUntil(line, ':'), 16).value_or(0) & 0xFFU);
        const auto model = static_cast<std::uint32_t>(parseUnsigned(takeUntil(line, ':'), 16).value_or(0) & 0xFFU);
        const std::uint32_t low = std::min(family, 0xFU);
        signature_ = (family - low) << 20U | (model >> 4U) << 16U | low << 8U | (model & 0xFU) << 4U;
    }
}

void CaptureReader::finish() {
    if (ours_ && !ended_) {
        throw lines_.error("the capture is truncated: its closing line is missing");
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
