#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "monitor/side/waker_panel.h"
#include "samples/recording/recording.h"
#include "support/rig.h"

namespace turboscope {
namespace {

class WakersView : public WindowTest {
protected:
    [[nodiscard]] std::string listed() const {
        return find<QWidget>("wakerCauses").accessibleDescription().toStdString();
    }
    [[nodiscard]] bool carriesWakersWithin(double seconds) const {
        const auto recent = timeline().history.within({timeline().history.extent().toS - seconds});
        return std::any_of(recent.begin(), recent.end(),
                           [](const SamplePtr& sample) { return sample->wakers != nullptr; });
    }
};

TEST_F(WakersView, FollowsTheSelectedCoreAndCountsOnlyWhileItIsChosen) {
    openDemo("hybrid");
    window->showView(*findView("wakers"));
    ASSERT_TRUE(labelComesToHold("wakerTitle", "All cores"));
    EXPECT_THAT(label("wakerNote"), AllOf(HasSubstr("Estimated"), HasSubstr("simulated")));
    clickCore(2);
    ASSERT_TRUE(labelComesToHold("wakerTitle", "Core P 1"));
    EXPECT_THAT(listed(), AllOf(HasSubstr("browser"), Not(HasSubstr("compositor"))));

    EXPECT_TRUE(carriesWakersWithin(3));
    click("closePanel");
    EXPECT_TRUE(eventually([&] { return !carriesWakersWithin(1.5); }));

    window->showView(*findView("wakers"));
    EXPECT_EQ(label("wakerTitle"), "Counting the wake-ups") << "The list of the last visit is not of the present.";
    EXPECT_THAT(listed(), Not(HasSubstr("browser")));
    EXPECT_THAT(findTextFaults(find<WakerPanel>()), IsEmpty());
    EXPECT_TRUE(labelComesToHold("wakerTitle", "Core P 1"));
}

TEST_F(WakersView, ShowsARecordingsNamesAsTextAndAReportLeavesThemOutIfAsked) {
    Rig rig("hybrid");
    rig.load({0});
    const Timeline quiet = rig.watch(1);
    Sample sample = *quiet.history.latest();
    for (CpuSample& cpu : sample.cpus) {
        cpu.busyMhz = 4700;
    }
    sample.cpus[2].reachedPct.fill(1);
    sample.cpus[2].wakeUpsPerS = 1000;
    const CpuWakers woken{
        2, 1000, {{{WakeKind::Task, "<b>diary</b>\x1b", 77, "mailer", 78}, 900}, {{WakeKind::Tick}, 100}}, {}, 3};
    sample.wakers = std::make_shared<const Wakers>(Wakers{WakerMethod::Trace, 1, {woken}});
    RecordingWriter writer(scratch.path("woken.tscope"), IfExists::Refuse);
    for (const Update& update :
         std::vector<Update>{quiet.machine, quiet.settings, std::make_shared<const Sample>(sample)}) {
        writer.write(update);
    }
    window = std::make_unique<MainWindow>(FileChoice{scratch.path("woken.tscope")}, WindowOptions{.remembers = false});
    window->resize(1024, 600);
    show();
    window->showView(*findView("wakers"));
    ASSERT_TRUE(labelComesToHold("wakerTitle", "at least 1000"));
    EXPECT_THAT(label("wakerNote"), HasSubstr("lost at least 3 events on core P 1 (CPU 2)"));
    EXPECT_THAT(listed(), AllOf(HasSubstr("<b>diary</b>? (77)"), HasSubstr("woken by mailer (78)")));
    EXPECT_THAT(findTextFaults(find<WakerPanel>()), IsEmpty());

    EXPECT_THAT(
        reportPage({.parts = {{ReportPart::Why, ReportPart::Wakers}}}),
        AllOf(HasSubstr("second by &lt;b&gt;diary&lt;/b&gt;? (77)"), HasSubstr("mailer"), Not(HasSubstr("<b>diary"))));
    EXPECT_THAT(reportPage({.hideTasks = true, .parts = {{ReportPart::Why, ReportPart::Wakers}}}),
                AllOf(HasSubstr("second by task 77"), HasSubstr("woken by task 78"), Not(HasSubstr("diary")),
                      Not(HasSubstr("mailer"))));
}

} // namespace
} // namespace turboscope
