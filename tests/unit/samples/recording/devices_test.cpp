#include "machine/tool_reports.h"
#include "samples/recording/devices_json.h"
#include "samples/recording/machine_json.h"
#include "samples/task_names.h"
#include "sampling/monitor.h"
#include "support/logs.h"
#include "support/made_up_devices.h"
#include "support/watched_os.h"

namespace turboscope {
namespace {

template <typename Kind>
std::vector<Kind> updatesOfKind(const Log& log) {
    std::vector<Kind> found;
    for (const Update& update : log.updates) {
        if (const auto* each = std::get_if<Kind>(&update)) {
            found.push_back(*each);
        }
    }
    return found;
}

/// A machine of one CPU with the devices of a home server.
class FollowedDevices : public testing::Test {
protected:
    FollowedDevices() {
        os.define(cpuFolder + "/cpu0/online", "1");
        os.define(cpuFolder + "/online", "0");
        os.defineWritable(cpuFolder + "/smt/control", "on");
        defineHomeServer(os);
    }

    Monitor start(bool followSettings) {
        return {os, {}, 1, followSettings, [this](const Update& update) { log.add(update); }};
    }

    void run(Monitor& monitor, int seconds) {
        for (int second = 0; second < seconds; ++second) {
            os.sleep(1);
            monitor.tick();
        }
    }

    bool surveyed() { return std::exchange(os.log, {}).nodesRead.contains("/sys/bus/usb/devices/1-4/power/control"); }

    Watched<TableOs> os;
    Log log;
};

TEST_F(FollowedDevices, CostNothingUnlessSettingsAreFollowed) {
    Monitor monitor = start(false);
    run(monitor, 40);
    readSettings(os, *monitor.sampler().machine());
    EXPECT_FALSE(surveyed());
}

TEST_F(FollowedDevices, AreSurveyedSeldomAndAfterOurOwnChange) {
    Monitor monitor = start(true);
    EXPECT_TRUE(surveyed());
    run(monitor, 25);
    EXPECT_FALSE(surveyed());
    run(monitor, 10);
    EXPECT_TRUE(surveyed());
    EXPECT_EQ(updatesOfKind<SettingsPtr>(log).size(), 1U);

    os.write("/sys/class/drm/card0-DP-1/dpms", "Off");
    run(monitor, 35);
    ASSERT_EQ(updatesOfKind<SettingsPtr>(log).size(), 2U);
    EXPECT_EQ(updatesOfKind<SettingsPtr>(log).back()->devices->display.on, false);
    EXPECT_TRUE(updatesOfKind<Event>(log).empty());

    os.write("/sys/bus/usb/devices/1-4/power/control", "auto");
    monitor.refreshSettings("ours");
    const auto settings = updatesOfKind<SettingsPtr>(log);
    EXPECT_EQ(suspectsOf(*settings.back()->devices).size() + 1, suspectsOf(*settings.front()->devices).size());
}

TEST_F(FollowedDevices, AreRecordedOnceWhileTheyStayTheSame) {
    Monitor monitor = start(true);
    os.write(cpuFolder + "/smt/control", "off");
    run(monitor, 3);
    const ScratchFolder folder;
    RecordingWriter writer(folder.path("a.tscope"), IfExists::Refuse);
    for (const Update& update : log.updates) {
        writer.write(update);
    }
    const std::string text = fileText(folder.path("a.tscope"));
    EXPECT_EQ(text.find("link-l1:10ec:8125"), text.rfind("link-l1:10ec:8125"));
    DeviceSurvey expected = *updatesOfKind<SettingsPtr>(log).front()->devices;
    expected.gates = suspectsOf(expected);
    const auto replayed = updatesOfKind<SettingsPtr>(logOf(text));
    ASSERT_EQ(replayed.size(), 2U);
    for (const SettingsPtr& settings : replayed) {
        ASSERT_NE(settings->devices, nullptr);
        EXPECT_EQ(*settings->devices, expected);
    }
}

TEST(RecordedDevices, AreNotTrusted) {
    const DevicesPtr survey = devicesFromJson(parseJson(
        R"({"complete":true,"suspects":[{"gate":"later"},7,{"gate":"link","knob":"a; reboot","trial":"later"}]})"));
    ASSERT_EQ(survey->gates.size(), 1U);
    EXPECT_EQ(survey->gates.front().knob, "");
    EXPECT_EQ(survey->gates.front().trial, TrialClass::PrintOnly);
    EXPECT_FALSE(survey->complete);
    EXPECT_EQ(settingsFromJson(Json::object()).devices, nullptr);
}

TEST(RecordedDevices, ComeWithThePackagesLimit) {
    const auto replayed = [](std::optional<PackageLimit> limit) {
        return machineFromJson(machineToJson({.packageLimit = limit}, {})).packageLimit;
    };
    EXPECT_FALSE(replayed(std::nullopt));
    for (const int deepest : {0, 2, 10, PackageLimit::none}) {
        EXPECT_THAT(replayed(PackageLimit{deepest, true}), testing::Optional(testing::FieldsAre(deepest, true)));
    }
}

TEST(RecordedDevices, ComeWithPastedWakersWhoseNamesCanBeHidden) {
    ToolReports reports{.wakeUps =
                            WakeReport{120.5, missing, {{"firefox", "process", 41, 80}, {"i915", "interrupt", 0, 9}}},
                        .packageCounts = PackageCounts{.sinceBoot = true}};
    reports.packageCounts->seconds[1] = 0.25;
    const SettingsPtr settings =
        std::make_shared<const Settings>(Settings{.toolReports = std::make_shared<const ToolReports>(reports)});
    const Settings replayed = settingsFromJson(settingsToJson(*settings));
    EXPECT_EQ(settingsToJson(replayed), settingsToJson(*settings));
    EXPECT_EQ(replayed.toolReports->wakeUps->perS, 120.5);
    EXPECT_EQ(replayed.toolReports->packageCounts->seconds[1], 0.25);
    EXPECT_FALSE(known(replayed.toolReports->packageCounts->seconds[0]));

    const SettingsPtr hidden = std::get<SettingsPtr>(withoutTaskNames(Update(settings)));
    EXPECT_THAT(mapped(hidden->toolReports->wakeUps->wakers, &ReportedWaker::name), testing::ElementsAre("", "i915"));
}

} // namespace
} // namespace turboscope
