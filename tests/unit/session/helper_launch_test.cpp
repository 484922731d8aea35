#include "session/helper_client.h"
#include "support/files.h"

namespace turboscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Shell scripts stand in for pkexec, sudo and doas. Each notes its name and arguments.
class Elevation : public testing::Test {
protected:
    void install(const std::string& name, const std::string& script) const {
        const std::string path =
            folder.write(name, fmt::format("#!/bin/sh\necho {} \"$@\" >>{}\n{}\n", name, folder.path("log"), script));
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    }

    [[nodiscard]] std::string authenticate(const std::string& chosen = "") const {
        return errorOf([&] {
            HelperClient client(elevatedLaunch("helper", Prompt::Desktop, chosen, {folder.path()}), false);
            client.release();
        });
    }

    [[nodiscard]] std::string tried() const { return fileText(folder.path("log")); }

    const ScratchFolder folder;
    const std::string serve = R"(echo '{"protocol":2}'; read request; echo error served)";
};

TEST_F(Elevation, TriesTheNextProgramWithoutPromptingOnATerminal) {
    install("pkexec", "exit 127");
    install("sudo", "exit 1");
    install("doas", serve);
    EXPECT_EQ(authenticate(), "served");
    EXPECT_EQ(tried(), "pkexec --disable-internal-agent helper\nsudo -n helper\ndoas -n helper\n");
}

TEST_F(Elevation, StopsWhenTheUserCancels) {
    install("pkexec", "exit 126");
    install("sudo", serve);
    EXPECT_EQ(authenticate(), "not permitted: the password dialog was cancelled");
    EXPECT_THAT(tried(), testing::Not(HasSubstr("sudo")));
}

TEST_F(Elevation, SaysWhatToDoWhenAllFail) {
    install("pkexec", "exit 127");
    install("doas", "echo Authentication failed; exit 1");
    EXPECT_THAT(authenticate(), AllOf(HasSubstr("pkexec did not start"), HasSubstr("(it said 'Authentication failed')"),
                                      HasSubstr("password dialog"), HasSubstr("sudo turboscope")));
}

TEST_F(Elevation, UsesOnlyTheProgramThatTheUserNames) {
    install("pkexec", serve);
    install("doas", serve);
    EXPECT_EQ(authenticate("doas"), "served");
    EXPECT_EQ(authenticate(folder.path("doas")), "served");
    EXPECT_EQ(tried(), "doas helper\ndoas helper\n");
    EXPECT_THAT(authenticate("sudo"), HasSubstr("'sudo', which is not installed"));
}

TEST_F(Elevation, ShowsAndSkipsMessagesBeforeTheGreeting) {
    install("doas", R"(printf 'Place your finger\n\n{not JSON}\nPassword: '; )" + serve);
    testing::internal::CaptureStderr();
    EXPECT_EQ(authenticate(), "served");
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "Place your finger\n{not JSON}\nPassword:\n");
}

TEST_F(Elevation, WorksThroughStandardInputAlone) {
    install("doas", "exec >&0; " + serve);
    EXPECT_EQ(authenticate(), "served");
}

} // namespace
} // namespace turboscope
