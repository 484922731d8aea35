#include "support/test_machines.h"

namespace turboscope {
namespace {

/// No std::exception, so that nothing in the tuner catches it, as nothing can catch SIGKILL.
struct Killed {};

/// Goes off before the n-th write, to a node or to the journal.
struct Fuse {
    int stepsLeft;
    void step() {
        if (stepsLeft-- == 0) {
            throw Killed();
        }
    }
};

class FusedJournal : public Journal {
public:
    explicit FusedJournal(Fuse& fuse) : fuse_(fuse) {}
    void save(const std::vector<JournalEntry>& entries) override {
        fuse_.step();
        Journal::save(entries);
    }

private:
    Fuse& fuse_;
};

/// Makes the changes and reverts them, killed at each step in turn. `check` sees the machine after the recovery.
template <typename Box>
void killAtEveryWrite(const std::string& model, const std::function<void(Box&)>& prepare, const Strings& changes,
                      const std::function<void(Box&)>& check = {}) {
    int kills = 0;
    for (bool finished = false; !finished; ++kills) {
        SCOPED_TRACE(fmt::format("killed before write {}", kills));
        Box os(model);
        prepare(os);
        const NamedValues found = settingsOf(os);
        Fuse fuse{kills};
        FusedJournal journal(fuse);
        os.intercept = [&](const auto&, const auto&) {
            fuse.step();
            return std::nullopt;
        };
        try {
            SettingsChanger changer(os, journal);
            for (const std::string& change : changes) {
                changer.set(parseChange(change));
            }
            ASSERT_EQ(changer.changes().size(), changes.size());
            changer.revert("");
            finished = true;
        } catch (const Killed&) {
            SettingsChanger(os, journal).recover();
        }
        fuse.stepsLeft = -1;
        ASSERT_EQ(settingsOf(os), found);
        ASSERT_THAT(journal.load(), IsEmpty());
        if (check) {
            check(os);
        }
    }
    EXPECT_GT(kills, 2 * changes.size());
}

TEST(SettingsCase, KilledBetweenAnyTwoWritesEverythingIsPutBack) {
    // Out of order, so that changes are also taken off and put on again.
    killAtEveryWrite<Demo>("server:4",
                           [](Demo& os) {
                               os.write(cpuFolder + "/cpu2/online", "0");
                               os.write(policyNode(0, "scaling_max_freq"), "3000000");
                               os.write(policyNode(0, "scaling_min_freq"), "2500000");
                           },
                           {"idle-limit=POLL", "smt=off", "max-mhz=1500", "turbo=off", "epp=power", "min-mhz=1000",
                            "clocksource=hpet", "power-limit=10"});
}

TEST(KillAtEveryWrite, RestoresAnEppThatSomeonesGovernorHides) {
    for (int kills = 0, finished = 0; finished == 0; ++kills) {
        Demo os("server:2");
        const NamedValues found = settingsOf(os);
        Fuse fuse{-1};
        FusedJournal journal(fuse);
        SettingsChanger changer(os, journal);
        changer.set(parseChange("epp=power"));
        os.write(policyNode(0, "scaling_governor"), "performance");
        os.intercept = [&](const auto&, const auto&) {
            fuse.step();
            return std::nullopt;
        };
        fuse.stepsLeft = kills;
        try {
            changer.revert("");
            finished = 1;
        } catch (const Killed&) {
            SettingsChanger(os, journal).recover();
        }
        fuse.stepsLeft = -1;
        ASSERT_EQ(os.text(policyNode(0, "scaling_governor")), "performance") << kills;
        os.write(policyNode(0, "scaling_governor"), "powersave");
        ASSERT_EQ(settingsOf(os), found) << kills;
    }
}

TEST(KillAtEveryWrite, OnFreeBsd) {
    killAtEveryWrite<Demo>("i5-650", [](Demo& os) { os.write("dev.cpu.1.cx_lowest", "Cmax"); },
                           {"max-mhz=2400", "turbo=off", "idle-limit=C2", "clocksource=HPET", "sched.balance=0"});
}

TEST(KillAtEveryWrite, KeepsTheOwnersCapUnderAmdPstate) {
    killAtEveryWrite<LinuxBox>("amd-pstate-epp", [](LinuxBox& os) { os.requestKhz[0] = 3500000; },
                               {"turbo=off", "governor=performance", "max-mhz=1500"});
}

TEST(KillAtEveryWrite, NeverTurnsHeatIntoALastingCap) {
    killAtEveryWrite<LinuxBox>(
        "amd-pstate-epp", [](LinuxBox& os) { os.heatKhz = 2000000; }, {"turbo=off", "max-mhz=1500"},
        [](LinuxBox& os) { EXPECT_THAT(os.requestKhz, testing::Each(testing::Ge(4500000))); });
}

TEST(KillAtEveryWrite, KeepsLimitsThatTurboOffAndTheCapHide) {
    killAtEveryWrite<Demo>(
        "server:2",
        [](Demo& os) {
            os.write(policyNode(0, "scaling_max_freq"), "3500000");
            os.write(policyNode(1, "scaling_min_freq"), "3400000");
            os.write(noTurboNode, "1");
        },
        {"max-mhz=1500", "min-mhz=1000"},
        [](Demo& os) {
            os.write(noTurboNode, "0");
            EXPECT_EQ(os.text(policyNode(0, "scaling_max_freq")), "3500000");
            EXPECT_EQ(os.text(policyNode(1, "scaling_max_freq")), "3800000");
            EXPECT_EQ(os.text(policyNode(1, "scaling_min_freq")), "3400000");
        });
}

} // namespace
} // namespace turboscope
