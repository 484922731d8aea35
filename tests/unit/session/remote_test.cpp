#include "session/remote_link.h"
#include "support/logs.h"

namespace turboscope {
namespace {

TEST(SshCommand, PutsTheHostAfterTheOptionsAndSendsOnlyFixedWords) {
    for (const char* host : {"build1", "me@build-1.example.org", "ssh://me@build1:2222", "::1", "ssh://[::1]:22"}) {
        const Strings command = sshCommand({.host = host, .intervalS = 0.5, .passive = true, .untouched = "3,1-2"});
        EXPECT_THAT(
            Strings(command.end() - 3, command.end()),
            ElementsAre("--", host, "echo; turboscope-cli record -o - --interval 0.5 --untouched 1-3 --passive"));
    }
    EXPECT_THAT(sshCommand({.host = "a", .untouched = "E-cores, 0"}).back(),
                testing::EndsWith("--untouched e-cores,0"));
}

TEST(SshCommand, RefusesWhatCouldBeAnOptionOrACommand) {
    for (const char* host : {"", "-v", "me@-v", "ssh://-v", "ssh://", "a b", "a;b", "a\nb", "`a`", "$a", "a%h", "a'",
                             "a*", "[a]", "ssh://a%20b", "a/b"}) {
        EXPECT_THAT(errorOf([&] { sshCommand({host}); }), HasSubstr("is not a host")) << host;
    }
    EXPECT_THAT(errorOf([] { sshCommand({"me@build1:2222"}); }), HasSubstr("ssh://me@build1:2222"));
    EXPECT_THROW(sshCommand({.host = "a", .source = "perf; reboot"}), UsageError);
    EXPECT_THROW(sshCommand({.host = "a", .untouched = "1; reboot"}), UsageError);
}

TEST(LinkEnd, TellsAMissingProgramFromOtherFailures) {
    const auto reasonFor = [](const SshOutcome& outcome) { return explainLinkEnd("a", outcome).reason; };
    EXPECT_THAT(reasonFor({1, "turboscope-cli: Command not found.\n"}), HasSubstr("not installed"));
    EXPECT_THAT(reasonFor({127, "error while loading shared libraries: libfmt.so.9\n"}), HasSubstr("with status 127"));
    EXPECT_THAT(reasonFor({1, "", "This account is not available."}), HasSubstr("printed: This account is not"));
    EXPECT_THAT(reasonFor({255, "usage: ssh [-46]\n  destination\n"}), HasSubstr("does not take a as a host"));
}

/// Stands in for ssh with a script, which finds the number of the try in $try.
class ScriptedLink : public testing::Test {
protected:
    ScriptedLink() : path_(std::getenv("PATH")) { setenv("PATH", (folder_.path() + ':' + path_).c_str(), 1); }
    ~ScriptedLink() override { setenv("PATH", path_.c_str(), 1); }

    void follow(std::string_view script) {
        constexpr std::string_view start = R"sh(#!/bin/sh
            echo >>"$0.tries"; try=$(wc -l <"$0.tries")
            header() { echo '{"format":"tscope","version":1,"fields":{"cpu":["cpu"]},"machine":{"cpus":[{"cpu":0}]}}'; }
            sample() { echo '{"type":"sample","time":'$1',"interval":1,"cpus":[[0]]}'; }
            refuse() { echo 'me@a: Permission denied (publickey).' >&2; exit 255; }
        )sh";
        std::filesystem::permissions(folder_.write("ssh", std::string(start).append(script)),
                                     std::filesystem::perms::owner_all);
        RemoteLink link(
            {"a"}, [&](const Update& update) { log.add(update); },
            [&](LinkPhase phase, const std::string& text) {
                phases.push_back(phase);
                lastText = text;
                progress.cancelled = phase == cancelAt;
            });
        link.follow(progress);
    }

    Log log;
    std::vector<LinkPhase> phases;
    std::string lastText;
    std::optional<LinkPhase> cancelAt;
    ReadProgress progress;

private:
    ScratchFolder folder_;
    std::string path_;
};

TEST_F(ScriptedLink, LeavesAHoleWhereTheLinkWasDownAndStopsAtARefusedLogin) {
    follow(R"([ $try = 3 ] && refuse; header; sample ${try}00; printf '{"type":"sam'; exit 255)");
    using enum LinkPhase;
    EXPECT_THAT(phases, ElementsAre(Connecting, Connecting, Up, Retrying, Connecting, Up, Retrying, Failed));
    EXPECT_THAT(lastText, HasSubstr("The login to a failed"));
    ASSERT_EQ(log.size(), 2U);
    EXPECT_EQ(log.timeline.history.at(150), nullptr);
    EXPECT_EQ(log.timeline.events.at(0).timeS, 100);
    EXPECT_EQ(log.timeline.events.at(1).timeS, 199);
}

TEST_F(ScriptedLink, GoesOnAfterTheOtherClockWasSetBack) {
    follow("[ $try = 3 ] && refuse; header; sample $((5000 - 1000 * try)); sample $((5001 - 1000 * try))");
    ASSERT_EQ(log.size(), 4U);
    EXPECT_EQ(log.sample(3).timeS - log.sample(2).timeS, 1);
    EXPECT_THAT(log.timeline.events.at(1).text, HasSubstr("the clock there went back"));
}

TEST_F(ScriptedLink, KeepsAnotherMachineOutOfTheHistory) {
    follow(R"(header | sed 's/"cpus"/"model":"CPU '$try'",&/'; sample $try)");
    EXPECT_EQ(lastText, "a now has another CPU (CPU 2). Watch it in a new window.");
    EXPECT_EQ(log.machine().identity.brand, "CPU 1");
    EXPECT_EQ(log.size(), 1U);
}

TEST_F(ScriptedLink, DoesNotRetryAMachineThatNeverAnswered) {
    follow("echo 'ssh: Could not resolve hostname a' >&2; exit 255");
    EXPECT_THAT(phases, ElementsAre(LinkPhase::Connecting, LinkPhase::Failed));
    EXPECT_EQ(lastText, "There is no connection to a (ssh: Could not resolve hostname a).");
}

TEST_F(ScriptedLink, NamesANewerFormat) {
    follow(R"(echo '{"format":"tscope","version":2}'; sleep 600)");
    EXPECT_THAT(lastText, HasSubstr("format version 2"));
}

TEST_F(ScriptedLink, EndsWhenCancelledOnASilentLink) {
    cancelAt = LinkPhase::Up;
    follow("header; sample 1; sleep 6000");
    EXPECT_EQ(phases.back(), LinkPhase::Up);
}

} // namespace
} // namespace turboscope
