#include "experiment/plan/plan_summary.h"
#include "experiment/results/redactor.h"
#include "experiment/tune/tuning_text.h"
#include "files/redaction.h"
#include "files/shell_tokens.h"
#include "support/rig.h"

#include <random>

namespace turboscope {
namespace {

class Redaction : public testing::Test {
protected:
    Redaction() { setenv("HOME", "/srv/people/ada", 1); }
    ~Redaction() override { setenv("HOME", home_.c_str(), 1); }

    static void expectLines(const NamedValues& cases) {
        for (const auto& [line, wanted] : cases) {
            EXPECT_EQ(redacted(line, TextKind::Template), wanted);
        }
    }

    /// A demo's result, as if this command had run.
    static Result resultOf(const std::string& line, std::vector<Factor> factors = {}) {
        Result result = Rig("i5-650").run({.runs = 3, .factors = {{"copy", {"A", "B"}}}});
        result.plan.shellCommand = line;
        if (!factors.empty()) {
            result.plan.factors = std::move(factors);
        }
        return result;
    }

private:
    std::string home_ = std::getenv("HOME") != nullptr ? std::getenv("HOME") : "";
};

TEST_F(Redaction, TakesOutTheValuesOfEnvironmentVariables) {
    expectLines({{"A=1 b=2 job c=3", R"(A="$A" b="$b" job c=3)"},
                 {"nice env -i -u X 'A=a b' b=\"c d\" job if=x", R"(nice env -i -u X A="$A" b="$b" job if=x)"},
                 {"cd x && export A=a\\ b C D='x;y'; job", R"(cd x && export A="$A" C D="$D"; job)"},
                 {"a=1; export a\nB=$(cat f | tr ' ' x) job", "a=\"$a\"; export a\nB=\"$B\" job"},
                 {"sudo -u bob A=1 job", R"(sudo -u bob A="$A" job)"},
                 {"if 2>&1 A=1 job; then time B=$'a\\' b' x; fi", R"(if 2>&1 A="$A" job; then time B="$B" x; fi)"},
                 {"bash -ec 'A=1 job'", R"(bash -ec 'A="$A" job')"},
                 {R"(sh -c "sh -c 'export A=1'")", R"(sh -c 'sh -c '\''export A="$A"'\''')"},
                 {"env -S 'A=1 job'", R"(env -S 'A="$A" job')"},
                 {"echo \"$(A=1 job)\" `B=2 job`", R"x(echo "$(A="$A" job)" `B="$B" job`)x"},
                 {"ssh box A='a b' job", R"(ssh box A="$A" job)"},
                 {"ssh box 'a=1 job'", R"(ssh box 'a="$a" job')"},
                 {"docker run -e a=1 --env=B=2 image", R"(docker run -e a="$a" --env=B="$B" image)"},
                 {"runner 'A=1 job'", R"(runner 'A="$A" job')"},
                 {"env 'A=$ecret' job", R"(env A="$A" job)"},
                 {"make TOKEN=x --api-key=y --password z",
                  R"(make TOKEN="$TOKEN" --api-key="$API_KEY" --password "$PASSWORD")"},
                 {"N={threads} F=-O{level} TOKEN={t} job", R"(N={threads} F="$F"{level} TOKEN="$TOKEN" job)"}});
}

TEST_F(Redaction, TakesOutPasswordsOfUrlsHeadersAndJson) {
    expectLines({{"psql postgres://u:p@ss@h:1/db", R"(psql postgres://u:"$PASSWORD"@h:1/db)"},
                 {R"(git clone "https://bob:abc@$host/x")", R"(git clone "https://bob:${PASSWORD}@$host/x")"},
                 {"curl -H 'Authorization: Bearer abc' -H X-Api-Key:abc",
                  R"(curl -H 'Authorization: '"$AUTHORIZATION"'' -H X-Api-Key:"$X_API_KEY")"},
                 {R"(job '{"user":"a","password":"b c"}')", R"(job '{"user":"a","password":"'"$PASSWORD"'"}')"},
                 {R"(job "{\"token\":\"abc\"}")", R"(job "{\"token\":\"${TOKEN}\"}")"},
                 {"curl -u bob:abc --auth=abc", R"(curl -u bob:"$PASSWORD" --auth="$AUTH")"}});
    for (const char* line : {"docker run -u 1000:1000 -v /etc/secret:/mnt image", "curl http://host:80/a@b",
                             R"(curl -H "Cookie: $c" -H 'Accept: text/html')"}) {
        EXPECT_EQ(redacted(line, TextKind::Template), line);
    }
}

TEST_F(Redaction, LeavesAllElseAsItWasTyped) {
    for (const char* line :
         {"make -j{threads} CC=clang", "sudo dd if=/dev/zero bs=1M", "i=0; while [ $i -lt 9 ]; do i=$((i+1)); done",
          "A=\"$A\" B= job", "python3 -c 'N=10; print(N, end=\"\")'", "sort --key=2 src/home/x http://host/home/x",
          "ls /srv/people/adam /rootfs /home", "echo 'left open"}) {
        EXPECT_EQ(redacted(line, TextKind::Template), line);
    }
    EXPECT_EQ(redacted("HZ=100", TextKind::Command), "HZ=100");
}

TEST_F(Redaction, WritesHomeFoldersSoThatAShellExpandsThem) {
    expectLines({{"/srv/people/ada/job /home/bob /usr/home/eve/x >/root/log", "~/job ~ ~/x >~/log"},
                 {"job '/home/bob/a b' \"/home/bob/$x\"", "job ~/'a b' ~/\"$x\""},
                 {"cc -I/home/bob/x 'a:/home/bob' \"b:/home/bob\"", R"(cc -I"$HOME"/x 'a:'"$HOME"'' "b:${HOME}")"},
                 {"sh -c 'job /home/bob/x'", "sh -c 'job ~/x'"},
                 {"gzip -c '/home/bob/a b'", "gzip -c ~/'a b'"}});
    EXPECT_EQ(redacted("job --in=/home/bob/x", TextKind::Command), "job --in=~/x");
    EXPECT_EQ(redacted("A=1 is in /srv/people/ada.", TextKind::Prose), "A=1 is in ~.");
}

TEST_F(Redaction, TakesAnyText) {
    const Strings parts{"'", "\"", "`", "\\", "$(", "${", "$'",  ")",      "}",      "{",         " ", "\n",  ";", ">",
                        "2", "A=", "=", "x",  "/",  "$",  "env", "sh -c ", "TOKEN=", "/home/bob", ":", "://", "@"};
    std::mt19937 random(1);
    for (int i = 0; i < 3000; ++i) {
        std::string line;
        for (auto count = random() % 12; count > 0; --count) {
            line += parts[random() % parts.size()];
        }
        std::string joined;
        for (const ShellToken& token : shellTokens(line)) {
            joined += token.source;
        }
        ASSERT_EQ(joined, line);
        ASSERT_THAT(redacted(line + " /home/eve", TextKind::Template), Not(HasSubstr("eve"))) << line;
    }
}

TEST_F(Redaction, ResultsThatDifferInAHiddenValueStillDiffer) {
    const std::string text = formatComparison(
        compare({comparedFileOf(resultOf("N=one job"), "a"), comparedFileOf(resultOf("N=two job"), "b")}),
        ComparisonFormat::JsonObject);
    EXPECT_THAT(text, AllOf(HasSubstr("the results differ in their work"), HasSubstr("job # variant 2"),
                            Not(HasSubstr("N=one")), Not(HasSubstr("N=two"))));
}

TEST_F(Redaction, AFactorKeepsItsValuesUnlessTheyAreSecrets) {
    const auto valuesAfter = [](const std::string& line, const Strings& values) {
        return Redactor().result(resultOf(line, {{"v", values}})).plan.factors.at(0).values;
    };
    EXPECT_THAT(valuesAfter("MODE={v} job", {"a", "b"}), ElementsAre("a", "b"));
    EXPECT_THAT(valuesAfter("TOKEN={v} job", {"a", "b"}), ElementsAre("hidden 1", "hidden 2"));
    EXPECT_THAT(valuesAfter("job {v}", {"/home/bob/a", "A=1 b"}), ElementsAre("~/a", "A=\"$A\" b"));
}

TEST_F(Redaction, ABaselineAnswersToTheNameThatWasTyped) {
    const ComparedFiles files{comparedFileOf(resultOf("job {v}", {{"v", {"/home/bob/a", "/home/bob/b"}}}))};
    for (const bool hide : {false, true}) {
        for (const char* name : {"/home/bob/b", "v=/home/bob/b", "v=~/b"}) {
            const Comparison comparison = compare(files, {.baseline = {name}, .hideCommands = hide});
            EXPECT_EQ(comparison.sets.at(0).change.baseline, 1) << name;
        }
    }
}

TEST_F(Redaction, ASearchNamesNoCommandInItsFailures) {
    Result result = Rig("hybrid").tune({.plan = {.factors = {{"max-mhz", {"1500", "2000"}}}}});
    result.plan.command = {"env", "A=sesame", "/home/bob/job"};
    result.runs.back().disturbances = {
        {DisturbanceKind::Failed, "failed with status 3", "'env 'A=sesame' /home/bo...'"}};
    const TuningOutcome outcome = outcomeOf(Redactor().result(result));
    EXPECT_THAT(join(documentOf(outcome, {}).sections.at(3).commands.at(0), " "), HasSubstr(R"(-- env A="$A" ~/job)"));
    for (const auto format : {ComparisonFormat::Text, ComparisonFormat::Markdown, ComparisonFormat::JsonObject}) {
        EXPECT_THAT(formatComparison(outcome, format), AllOf(HasSubstr("a command failed with status 3"),
                                                             Not(HasSubstr("sesame")), Not(HasSubstr("/home"))));
    }
}

TEST(ShownLines, AreWholeAndSpellOutControlCharacters) {
    const std::string padding(500, ' ');
    EXPECT_THAT(linesToShow({.command = {"sh", "-c", "{job}"},
                             .prepare = "true #\n" + padding + "rm é\r\x1b[2K",
                             .factors = {{"job", {"a b", "c"}}, {"turbo", {"on", "off"}}}}),
                ElementsAre("prepare: true #\\n" + padding + "rm é\\x0d\\x1b[2K", "command: sh -c '{job}'",
                            "{job} is each of: 'a b' c"));
    EXPECT_THAT(linesToShow({}), IsEmpty());
}

} // namespace
} // namespace turboscope
