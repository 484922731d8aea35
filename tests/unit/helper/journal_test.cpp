#include "session/helper_client.h"
#include "support/test_machines.h"

namespace turboscope {
namespace {

class FileJournalTest : public testing::Test {
protected:
    /// Leaves changes as a killed helper does: in the journal, and with its locks gone.
    void leaveChanges(Os& machine, const Strings& changes) const {
        FileJournal journal(folder);
        SettingsChanger changer(machine, journal);
        for (const std::string& change : changes) {
            changer.set(parseChange(change));
        }
        EXPECT_TRUE(changesInForce(folder));
        EXPECT_FALSE(changesWereLeft(folder));
    }

    ScratchFolder scratch;
    std::string folder = scratch.path("run");
    Demo os{"server:2"};
    NamedValues found = settingsOf(os);
};

TEST_F(FileJournalTest, TheNextStartPutsBackWhatWasLeft) {
    leaveChanges(os, {"turbo=off", "idle-limit=POLL@1", "clocksource=hpet"});
    EXPECT_TRUE(changesWereLeft(folder));
    using std::filesystem::perms;
    EXPECT_EQ(std::filesystem::status(folder + "/journal").permissions(), perms::owner_read | perms::owner_write);

    FileJournal journal(folder);
    EXPECT_EQ(SettingsChanger(os, journal).recover(),
              "put back what a killed helper had left: turbo back to on, idle-limit back "
              "to C6, clocksource back to tsc");
    EXPECT_EQ(settingsOf(os), found);
    EXPECT_FALSE(changesWereLeft(folder));
    EXPECT_FALSE(changesInForce(folder));
}

TEST_F(FileJournalTest, KeepsEveryFieldOfAWrite) {
    const std::vector<JournalEntry> entries{
        {7, "epp", true, {{"a node\t%", "value", "found\n", "", "imposed", ""}, {.node = "only saved"}}}, {8, "turbo"}};
    FileJournal journal(folder);
    ASSERT_TRUE(journal.lock());
    journal.save(entries);
    EXPECT_TRUE(journal.load() == entries);
}

TEST_F(FileJournalTest, ARecoveryDoesNotClaimToHaveRestoredAValueThatStays) {
    for (const char* khz : {"2500000", "1000000"}) {
        leaveChanges(os, {"turbo=on", "max-mhz=2000"});
        os.write(policyNode(0, "scaling_max_freq"), khz);
        os.write(policyNode(1, "scaling_max_freq"), khz);
        FileJournal journal(folder);
        EXPECT_THAT(
            SettingsChanger(os, journal).recover(),
            testing::EndsWith(fmt::format("turbo back to on, max-mhz is {:.0f}, since a value that was set later stays",
                                          parseNumber(khz) / 1000)));
        EXPECT_EQ(os.text(policyNode(0, "scaling_max_freq")), khz);
    }
}

TEST_F(FileJournalTest, ARecoveryNamesTheCapThatIsBackAndNotTheOneThatTurboOffShowed) {
    leaveChanges(os, {"turbo=off", "max-mhz=1500"});
    FileJournal journal(folder);
    EXPECT_THAT(SettingsChanger(os, journal).recover(), testing::EndsWith("max-mhz back to 3800"));
}

TEST_F(FileJournalTest, ASecondInstanceWaitsForItsTurn) {
    FileJournal firstJournal(folder);
    FileJournal secondJournal(folder);
    SettingsChanger first(os, firstJournal);
    SettingsChanger second(os, secondJournal);
    first.set(parseChange("turbo=off"));
    EXPECT_THAT(second.recover(), IsEmpty());
    EXPECT_THAT(errorOf([&] { second.set(parseChange("turbo=on")); }), HasSubstr("another Turboscope"));
    second.revert("");
    EXPECT_EQ(os.text(noTurboNode), "1");
    EXPECT_TRUE(changesInForce(folder));

    first.revert("");
    second.set(parseChange("turbo=off"));
    EXPECT_EQ(second.changes().at(0).found.at(0).value, "on");
}

TEST_F(FileJournalTest, ASecondInstanceDoesNotTakeAKilledOnesChangesForTheOriginal) {
    FileJournal journal(folder);
    SettingsChanger second(os, journal);
    second.recover();
    leaveChanges(os, {"max-mhz=1000"});
    second.set(parseChange("max-mhz=1500"));
    second.revert("");
    EXPECT_EQ(settingsOf(os), found);
}

TEST_F(FileJournalTest, AFolderThatOthersCouldFillIsRefused) {
    std::filesystem::create_directory(folder);
    std::filesystem::create_directory_symlink(folder, scratch.path("link"));
    EXPECT_THROW(FileJournal(scratch.path("link")).lock(), Error);
    std::filesystem::permissions(folder, std::filesystem::perms::all);
    FileJournal journal(folder);
    EXPECT_THAT(errorOf([&] { SettingsChanger(os, journal).set(parseChange("turbo=off")); }),
                HasSubstr("others can write"));
    EXPECT_THAT(os.takeWrites(), IsEmpty());
}

TEST_F(FileJournalTest, ADamagedOrAnotherReleasesJournalIsNamedAndKept) {
    FileJournal journal(folder);
    ASSERT_TRUE(journal.lock());
    for (const char* text : {"", R"({"version":1,"changes":[]})", "turboscope-journal 3\tend\n",
                             "turboscope-journal 2\tchange 1 turbo false", "turboscope-journal 2\tnode x\tend\n",
                             "turboscope-journal 2"}) {
        const std::string path = scratch.write("run/journal", text);
        EXPECT_THAT(errorOf([&] { SettingsChanger(os, journal).recover(); }), HasSubstr(path));
        EXPECT_EQ(fileText(path), text);
    }
}

} // namespace
} // namespace turboscope
