#include "unit/freebsd/replayed_kernel.h"

#include "files/byte_source.h"
#include "machine/detect/detect.h"

#include <bit>

namespace turboscope {
namespace {

std::string unpacked(const std::string& file) {
    const auto source = decoded(fileBytes(freeBsdOutputFolder + file, nullptr));
    std::string bytes;
    for (std::string_view chunk = source->read(); !chunk.empty(); chunk = source->read()) {
        bytes += chunk;
    }
    return bytes;
}

} // namespace

std::map<std::string, SysctlFormat> sysctlFormatsOf(const std::string& machine) {
    std::map<std::string, SysctlFormat> formats;
    const std::string table = fileText(freeBsdOutputFolder + machine + "-oids.tsv");
    for (std::string_view row : words(table, "\n")) {
        const std::string name(takeUntil(row, '\t'));
        takeUntil(row, '\t');
        const std::string_view format = takeUntil(row, '\t');
        takeUntil(row, '\t');
        if (row.starts_with("0x")) {
            const auto kind = static_cast<unsigned>(parseUnsigned(row.substr(2), 16).value_or(0));
            formats.emplace(name, SysctlFormat(kind, format));
        }
    }
    return formats;
}

std::map<std::string, std::string> sysctlsIn(const std::string& file) {
    TableOs os;
    Listing listing;
    addCapture(LineReader::open(freeBsdOutputFolder + file), os, listing);
    return listing.nodes();
}

std::string sysctlBytes(SysctlFormat format, const std::string& text) {
    static_assert(std::endian::native == std::endian::little);
    if (format.type == SysctlType::String) {
        return text + '\0';
    }
    const bool narrow = format.type == SysctlType::Int || format.type == SysctlType::Unsigned;
    const std::size_t usualWidth = narrow ? 4 : 8;
    std::string bytes;
    for (const std::string& word : wordList(text)) {
        const std::int64_t number = format.tenthsOfKelvin ? std::lround(10 * std::stod(word)) + 2731 : std::stoll(word);
        bytes.append(std::bit_cast<std::array<char, 8>>(number).data(), format.type == SysctlType::U8 ? 1 : usualWidth);
    }
    return bytes;
}

Timeline timelineOf(const std::string& file) {
    Timeline timeline;
    openMachineFiles({freeBsdOutputFolder + file}, [&](const Update& update) { timeline.apply(update); });
    return timeline;
}

CheckState stateOf(const Explanation& explanation, Cause cause) {
    const Check* check = findBy(explanation.checks, &Check::cause, cause);
    if (check == nullptr) {
        throw Error("there is no cause named {}", cause);
    }
    return check->state;
}

ReplayedKernel::ReplayedKernel(std::string machine)
    : TableOs(Platform::FreeBsd), machine_(std::move(machine)), formats_(sysctlFormatsOf(machine_)) {
    Listing registers; // Its sysctls are not defined here.
    const UpdateSink ignore = [](const Update&) {};
    LineReader lines = LineReader::open(freeBsdOutputFolder + machine_ + "-capture-root.txt");
    PasteScanner scanner(lines, registers, *this, ignore);
    while (const auto line = lines.next()) {
        scanner.take(*line);
    }
    scanner.finish();
    defineBytes("hw.intrnames", unpacked(machine_ + "-intrnames.bin.gz"));
    advanceTo("idle-1");
}

void ReplayedKernel::advanceTo(const std::string& reading) {
    for (const auto& [name, text] : sysctlsIn(fmt::format("{}-sysctl-{}.txt", machine_, reading))) {
        if (formats_.contains(name) && formats_.at(name).type != SysctlType::Opaque) {
            defineBytes(name, sysctlBytes(formats_.at(name), text));
        }
    }
    defineBytes("hw.intrcnt", unpacked(fmt::format("{}-intrcnt-{}.bin.gz", machine_, reading)));
}

void ReplayedKernel::defineBytes(const std::string& name, const std::string& bytes) {
    const SysctlFormat format = formats_.at(name);
    const auto held = std::make_shared<std::string>(bytes);
    const auto get = [format, held] {
        std::string buffer;
        const auto text = sysctlText(format, *held, buffer);
        return text ? std::optional<std::string>(*text) : std::nullopt;
    };
    define(name, get, [format, held](const std::string& text) {
        *held = sysctlBytes(format, text);
        return 0;
    });
}

Strings ReplayedKernel::list(const std::string& parent) {
    return parent.starts_with('/') ? TableOs::list(parent) : Strings();
}

std::optional<std::uint64_t> ReplayedKernel::readMsr(int cpu, std::uint32_t address) {
    return root ? TableOs::readMsr(cpu, address) : std::nullopt;
}

Settings ReplayedKernel::settings() {
    return readSettings(*this, detectMachine(*this));
}

std::vector<Knob> ReplayedKernel::knobs() {
    return listKnobs(*this, detectMachine(*this), settings());
}

} // namespace turboscope
