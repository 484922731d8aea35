#include "experiment/plan/plan.h"
#include "experiment/plan/shell_line.h"
#include "os/process/process.h"
#include "support/files.h"

namespace turboscope {
namespace {

std::string shellOutput(const std::string& line, const std::string& value) {
    GuardedCommand shell({"/bin/sh", "-c", fillInShellLine(line, {{"v", value}})}, CpuScope::all(),
                         CommandOutput::Capture);
    shell.wait(100);
    return shell.takeOutput();
}

TEST(ShellLine, AValueArrivesWholeWhereverItStands) {
    for (const std::string value :
         {"2", "-O2  -g", "$(echo ran)", "`echo ran`", "a;echo ran", R"(it's "so" \)", "{v}"}) {
        for (const std::string line : {"printf '[%s]' {v}", "printf '[%s]' \"{v}\"", "printf '[%s]' '{v}'",
                                       "printf '[%s]' ${v}", "printf '[%s]' \"$(printf %s \"{v}\")\"",
                                       "printf '[%s]' {v}>&1", R"(: "'" '"' \' $((1)) ${x} `:`; printf '[%s]' {v})"}) {
            EXPECT_EQ(shellOutput(line, value), '[' + value + ']') << line;
        }
    }
    EXPECT_EQ(shellOutput("echo $(({v}>1)) `echo {v}`", "2"), "1 2\n");
}

TEST(ShellLine, APlaceThatCannotBeQuotedIsRefusedBeforeAnyRun) {
    for (const char* line :
         {"echo `echo {v}`", "cat <<END\n{v}\nEND", "echo $(({v}))", "echo \"${x:-{v}}\"", "echo \\{v}"}) {
        EXPECT_THAT(errorOf([&] {
                        checkPlan({.shellCommand = line, .factors = {{"v", {"a", "b c"}}}});
                    }),
                    testing::HasSubstr("'b c' cannot be quoted safely"))
            << line;
    }
}

TEST(PlanLimits, RefuseALargePlanWithoutMakingItsConfigurations) {
    Factor wide{"threads"};
    while (wide.values.size() < Plan::maxConfigurations) {
        wide.values.push_back(std::to_string(wide.values.size() + 1));
    }
    EXPECT_NO_THROW(checkPlan({.factors = {wide}}));
    EXPECT_THAT(errorOf([&] {
                    checkPlan({.factors = {wide, {"c", {"1", "2"}}}});
                }),
                testing::HasSubstr("2048 configurations"));
    EXPECT_THAT(errorOf([&] {
                    checkPlan({.factors = {{"a", {std::string(100000, '0')}}, wide}});
                }),
                testing::HasSubstr("16 MiB"));
}

} // namespace
} // namespace turboscope
