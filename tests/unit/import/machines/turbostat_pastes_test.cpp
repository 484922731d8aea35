#include "pasted.h"
#include "support/logs.h"

namespace turboscope {
namespace {

/// As a mail program does it.
std::string wrappedAt(std::size_t width, const std::string& text, const std::string& quoteMarks) {
    std::string wrapped;
    for (const std::string_view line : words(text, "\n")) {
        std::string piece;
        for (const std::string_view word : words(line)) {
            if (!piece.empty() && piece.size() + word.size() > width) {
                wrapped += quoteMarks + std::exchange(piece, {}) + '\n';
            }
            piece.append(word).push_back(' ');
        }
        wrapped += quoteMarks + piece + '\n';
    }
    return wrapped;
}

TEST(WrappedTurbostat, IsReadAsWhenJoinedByHand) {
    const std::string text = pastedFile("turbostat-wrapped.txt");
    for (const std::string& variant : {text, "> " + replaceAll(text, "\n", "\n> "), replaceAll(text, " 0", "\t0"),
                                       replaceAll(text, "\n", "\n\n"), "```\n" + text + "```\nThanks\n"}) {
        SCOPED_TRACE(variant);
        const Pasted pasted(variant);
        const Sample& sample = *pasted.timeline.history.latest();
        EXPECT_THAT(mapped(sample.cpus, [](const CpuSample& cpu) { return cpu.busyMhz; }),
                    ElementsAre(1903, 1898, 1901, 1899));
        EXPECT_FLOAT_EQ(sample.watts(), 9.96F);
        EXPECT_EQ(pasted.first().cause, "power-limit");
        EXPECT_THAT(pasted.reading.warnings, ElementsAre(HasSubstr("is assumed")));
    }
}

TEST(WrappedTurbostat, GivesTheSameSamplesAtEveryWidth) {
    for (const char* file : {"guests/intel-healthy.turbostat.txt", "guests/amd-healthy.turbostat.txt"}) {
        const std::string text = pastedFile(file);
        const std::string table = text.substr(text.find("Core\tCPU"));
        const std::string expected = logOf(table + table).printed();
        for (std::size_t width = 40; width < 130; width += 4) {
            EXPECT_EQ(logOf(wrappedAt(width, table + table, "> > ")).printed(), expected) << file << " at " << width;
        }
    }
}

TEST(WrappedTurbostat, APieceThatFitsNoRowIsLeftOutWithAWarning) {
    const std::string text = pastedFile("turbostat-wrapped.txt");
    for (const std::string& damaged :
         {replaceAll(text, "1 1 1892 99.69 1898", "1 1 892 99.69 1898"),
          replaceAll(text, "1 1 1892 99.69 1898 2712 1.37 5047 0 0 0 0 0 0 0 0.00 0.00 0.00 0.00\n", "")}) {
        const Log log = logOf(damaged);
        EXPECT_THAT(mapped(log.sample().cpus, [](const CpuSample& cpu) { return cpu.cpu; }), ElementsAre(0, 2, 3));
        EXPECT_THAT(log.warnings, Contains(HasSubstr("neither starts a row nor goes on with one")));
    }
}

TEST(TurbostatColumns, TwoOfTheClocksAndTheBusyShareGiveTheThird) {
    const Pasted pasted(pastedFile("turbostat-no-busy-column.txt"));
    EXPECT_EQ(pasted.timeline.history.latest()->cpus.size(), 6U);
    EXPECT_THAT(pasted.first().evidence, HasSubstr("400 MHz while busy is only 13% of the nominal 3110"));
    EXPECT_EQ(logOf("CPU Avg_MHz Bzy_MHz\n0 1000 4000\n").sample().cpus.at(0).busyPct, 25);
    EXPECT_EQ(logOf("CPU Avg_MHz Bzy_MHz\n0 0 0\n").sample().cpus.at(0).busyPct, 0);
    EXPECT_EQ(logOf("CPU Avg_MHz Busy%\n0 1000 25.00\n").sample().cpus.at(0).busyMhz, 4000);
    EXPECT_FALSE(known(logOf("CPU Avg_MHz Busy%\n0 1 0.03\n").sample().cpus.at(0).busyMhz));
}

std::vector<double> hwpCapsMhz(const std::string& text) {
    return mapped(Pasted(text).timeline.settings->hwpCaps, [](const HwpCap& cap) { return cap.mhz; });
}

TEST(TurbostatHwp, TheMaximumIsReadInItsCpusUnit) {
    const std::string text = pastedFile("turbostat-hwp-request.txt");
    EXPECT_THAT(hwpCapsMhz(text), ElementsAre(400));
    EXPECT_THAT(hwpCapsMhz(replaceAll(text, "0x80000404", "0x80002204")), IsEmpty());
    // Under package control, the CPU's own request is not the one in force.
    const std::string ofPackage = replaceAll(text, "0x80000404", "0x40080000404");
    EXPECT_THAT(hwpCapsMhz("cpu0: MSR_HWP_REQUEST_PKG: 0x8000ff01\n" + ofPackage), IsEmpty());
    const std::string guaranteed = replaceAll(text, "0x80000404", "0x80001904");
    EXPECT_THAT(hwpCapsMhz(guaranteed), ElementsAre(2500));
    EXPECT_THAT(hwpCapsMhz(replaceAll(guaranteed, "no_turbo: 0", "no_turbo: 1")), IsEmpty());
    const std::string hybrid =
        "CPUID(0): GenuineIntel\nCPUID(1): family:model:stepping 0x6:9a:3\nCPUID(7): No-SGX Hybrid\n"
        "47 * 100.0 = 4700.0 MHz max turbo 1 active cores\n"
        "cpu0: MSR_HWP_CAPABILITIES: 0x01161b3c\ncpu0: MSR_HWP_REQUEST: 0x80001a06\n";
    EXPECT_THAT(hwpCapsMhz(hybrid), ElementsAre(2000));
    EXPECT_THAT(hwpCapsMhz(replaceAll(hybrid, "0x6:9a:3", "0x6:fe:3")), ElementsAre(2000));
}

} // namespace
} // namespace turboscope
