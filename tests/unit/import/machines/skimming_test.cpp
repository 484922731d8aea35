#include "import/machines/skimmer.h"
#include "pasted.h"

// Much text that is no evidence is skimmed or refused, and hides none that follows it.
namespace turboscope {
namespace {

std::string manyLinesOf(const std::string& line, std::size_t count) {
    return join(Strings(count, line), "\n") + '\n';
}

const std::string systemLog = manyLinesOf("Jan  1 07:00:01 den systemd[1]: Started Session 4 of User ravi.", 2100);

TEST(Skimming, OnlyTheStartOfOtherTextAndMarkedLinesAreRead) {
    LineReader lines = LineReader::fromText("log", systemLog + systemLog + "mce: CPU1: cpu clock throttled\n");
    Skimmer skimmer(lines);
    std::vector<std::size_t> admitted;
    while (const auto line = lines.next()) {
        if (skimmer.admits(*line, false)) {
            admitted.push_back(lines.lineNumber());
        }
    }
    EXPECT_EQ(admitted.size(), 2001U);
    EXPECT_EQ(admitted.back(), 4201U);
}

TEST(Skimming, EvidenceBehindALongLogIsStillRead) {
    for (const char* file :
         {"turbostat-wrapped.txt", "turbostat-hwp-request.txt", "turbostat-below-base.txt", "cpupower-monitor.txt",
          "cpupower-frequency-info.txt", "cpupower-idle-info.txt", "lscpu.txt", "tlp-stat.txt", "sysfs-cat.txt",
          "sysfs-relative.txt", "freebsd-prompts.txt"}) {
        EXPECT_EQ(Pasted(systemLog + pastedFile(file)).first().evidence, Pasted(pastedFile(file)).first().evidence)
            << file;
    }
    EXPECT_THAT(Pasted(systemLog + "~/intel_pstate/no_turbo:1\n").reading.read,
                ElementsAre(HasSubstr("skipped 2100 other lines")));
}

TEST(Skimming, RowsAmongAWorkloadsOutputAreAllRead) {
    const Pasted pasted("$ turbostat -S\nBusy% Bzy_MHz\n99.00 3000\n" + systemLog + "99.00 2000\n");
    EXPECT_EQ(pasted.timeline.history.all().size(), 2U);
}

TEST(Skimming, TextWithoutEvidenceIsRefusedAtAStatedLimit) {
    const auto refusal = [](const std::string& line, std::size_t count) {
        return errorOf([&] { Pasted(manyLinesOf(line, count)); });
    };
    EXPECT_THAT(refusal("y", 2000001), HasSubstr("paste:2000001: no clock and no setting could be read within the "
                                                 "limit of 64 MiB or 2000000 lines of other text"));
    EXPECT_THAT(refusal("my cpufreq is low", 8000), HasSubstr("limit of 512 KiB or 5000 lines"));
    EXPECT_THAT(refusal("/usr/share/words:text", 8000), HasSubstr("limit of 512 KiB or 5000 lines"));
}

} // namespace
} // namespace turboscope
