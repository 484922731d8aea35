#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "monitor/views/scrolling_plots.h"
#include "picture/cell_look.h"
#include "style/theme.h"
#include "support/rig.h"

#include <QPainter>

namespace turboscope {
namespace {

using testing::MatchesRegex;

/// What the label of each lane says of its time, and its clock.
std::vector<std::pair<std::string, int>> lanesNow(Rig& rig) {
    const Timeline timeline = rig.watch(2);
    PictureBuilder builder;
    const Column& now = *builder.build(timeline, timeline.history.extent(), {}).columns.back();
    return mapped(now.cores, [&](const CoreCell& cell) {
        return std::pair(mainShareOf(now.states, cell).toStdString(), qRound(cell.mhz / 10) * 10);
    });
}

TEST(Lanes, TheBusyCoreRisesAStepWhenTheOtherSleepsDeeper) {
    Rig rig("i5-650");
    rig.load({1});
    EXPECT_THAT(lanesNow(rig), ElementsAre(testing::Pair("busy 100%", 3330), testing::Key(StartsWith("C1 "))));
    rig.changer.set(parseChange("idle-limit=C3"));
    EXPECT_THAT(lanesNow(rig),
                ElementsAre(testing::Pair("busy 100%", testing::Ge(3460)), testing::Key(StartsWith("C6 "))));
}

TEST(Lanes, EveryCoreIsInOneLaneThatFitsAndLabelsKeepApart) {
    for (const char* model : {"server:1", "i5-650", "desktop", "x3d", "server:48", "server:512", "server:4096"}) {
        const CoreOrder order(*Rig(model).machine());
        for (int room = 60; room < 800; room += 37) {
            SCOPED_TRACE(fmt::format("{} in {} pixels", model, room));
            const LaneRows rows(order, room, 40, 11);
            std::size_t next = 0;
            for (const LaneRun& lane : rows.lanes) {
                ASSERT_EQ(std::exchange(next, lane.first + lane.count), lane.first);
                ASSERT_GE(lane.bottom - lane.top, 3);
            }
            EXPECT_EQ(next, order.cores.size());
            EXPECT_LE(rows.height(), room);
            EXPECT_EQ(std::ranges::adjacent_find(
                          rows.labels, [](const LaneRun& a, const LaneRun& b) { return b.middle() - a.middle() < 10; }),
                      rows.labels.end());
        }
    }
}

TEST(Columns, TakeARyzensCeilingAndItsWattsWhereThereAreNoOthers) {
    const MachinePtr machine = Rig("x3d").machine();
    Sample sample{.durationS = 1, .packages = {{.firmwareWatts = 9, .ceilingMhz = 1200}}};
    const auto column = [&] { return columnOf(*machine, CoreOrder(*machine), {}, sample, ClockFigure::Busy); };
    EXPECT_EQ(std::tuple(column().watts, column().wattsFromFirmware, column().ceilingMhz), std::tuple(9, true, 1200));
    sample.packages[0].watts = 10;
    EXPECT_EQ(std::pair(column().watts, column().wattsFromFirmware), std::pair(10.0, false));
}

TEST(Colours, SleepRecedesInOrderAndTheDeepestIsNotBlank) {
    const auto contrast = [](const QColor& colour) {
        return std::abs(qGray(colour.rgb()) - qGray(theme().surface.rgb()));
    };
    for (const ThemeChoice choice : {ThemeChoice::Dark, ThemeChoice::Light}) {
        applyTheme(choice);
        for (std::size_t count = 1; count <= 9; ++count) {
            for (std::size_t depth = 1; depth < count; ++depth) {
                EXPECT_LT(contrast(theme().sleep(depth, count)), contrast(theme().sleep(depth - 1, count)) - 4);
            }
            EXPECT_GE(contrast(theme().sleep(count - 1, count)), 12);
        }
        for (int tenth = 1; tenth <= 10; ++tenth) {
            EXPECT_GT(qGray(theme().heat(tenth / 10.0).rgb()), qGray(theme().heat((tenth - 1) / 10.0).rgb()));
        }
    }
}

TEST(ScrollingPlots, DrawWhatAWholeRedrawWould) {
    for (const double ratio : {1.0, 1.25, 2.0}) {
        Rig rig("desktop");
        const Timeline whole = rig.watch(190);
        Timeline timeline;
        timeline.apply(whole.machine);
        timeline.apply(whole.settings);
        PictureBuilder builder;
        ScrollingPlots kept;
        const auto draw = [&](ScrollingPlots& plots) {
            QImage image(QSize(900, 500) * ratio, QImage::Format_RGB32);
            image.setDevicePixelRatio(ratio);
            image.fill(Qt::black);
            QPainter painter(&image);
            plots.paint(painter, Picture(builder.data(), {0, 0, 900, 500}, {.pixelRatio = ratio}), builder.data());
            painter.end();
            return image;
        };
        QImage scrolled;
        for (const SamplePtr& sample : whole.history.all()) {
            timeline.apply(sample);
            builder.build(timeline, {sample->timeS - liveSpanS, sample->timeS}, {});
            scrolled = draw(kept);
        }
        ScrollingPlots fresh;
        const QImage redrawn = draw(fresh);
        // The oldest column has lost its neighbour in a redraw, so it may differ.
        int differing = 0;
        for (int y = 0; y < redrawn.height(); ++y) {
            for (int x = qRound(120 * ratio); x < redrawn.width(); ++x) {
                differing += std::abs(qGray(redrawn.pixel(x, y)) - qGray(scrolled.pixel(x, y))) > 24 ? 1 : 0;
            }
        }
        EXPECT_LT(differing, 20) << ratio;
    }
}

using FirstScreen = WindowTest;

TEST_F(FirstScreen, OnSixteenCoresTellsEverythingWithoutAClick) {
    openStillDemo("desktop", DemoDay::Usual);
    const Strings texts = drawnTexts(find<QWidget>("lanes"));
    for (const NamedCore& core : namedCores(*timeline().machine)) {
        const auto name = std::ranges::find(texts, core.name);
        ASSERT_GT(texts.end() - name, 2) << core.name;
        const bool renders = core.number == 3 || (core.number >= 8 && core.number < 12);
        EXPECT_THAT(Strings(name + 1, name + 3), ElementsAre(MatchesRegex("[0-9]\\.[0-9]{2} GHz"),
                                                             MatchesRegex(renders ? "step \\+(17|20)" : "C7 [0-9]+%")));
    }
    EXPECT_THAT(texts, testing::IsSupersetOf(
                           {"power limit, 125 W", "5.40 P, 1-2 cores", "4.20 E, max", "3.40 P, base", "125 W limit"}));
    EXPECT_THAT(texts, AllOf(Contains(MatchesRegex("[0-9]{2} W")), Contains(MatchesRegex("[4-7][0-9] °C")),
                             Contains(MatchesRegex("[0-2][0-9]:[0-5][0-9]:[0-5][0-9]"))));
}

TEST_F(FirstScreen, NamesTheProgramsAlongTheLanesAndOnTheMap) {
    openStillDemo("desktop", DemoDay::Usual);
    const Strings lanes = drawnTexts(find<QWidget>("lanes"));
    EXPECT_EQ(std::ranges::count(lanes, "game"), 1);
    EXPECT_EQ(std::ranges::count(lanes, "cc1plus"), 2); // Once for each kind of core.
    EXPECT_EQ(std::ranges::count(lanes, "blender"), 3); // It has moved from one P core to another.
    EXPECT_EQ(std::ranges::count(drawnTexts(find<QWidget>("chipMap")), "blender"), 5);
}

TEST_F(FirstScreen, AChosenProgramLightsUpItsCoresAndItsClock) {
    openStillDemo("desktop", DemoDay::Usual);
    const PictureData& data = window->monitor().model().picture();
    const Picture layout(data, find<QWidget>("lanes").rect(), {});
    const auto brightnessOfE9 = [&](double secondsAgo) {
        const QPoint point(qRound(layout.axis().xOf(data.span.toS - secondsAgo)),
                           qRound(layout.rows().lanes.at(9).middle()));
        return std::abs(qGray(find<QWidget>("lanes").grab().toImage().pixel(point)) - qGray(theme().surface.rgb()));
    };
    const int ofRender = brightnessOfE9(5);
    const int ofBuild = brightnessOfE9(45);
    window->view().choosePrograms({timeline().history.latest()->programs->programs.at(0).id});
    settleLayout();
    EXPECT_EQ(brightnessOfE9(5), ofRender);
    EXPECT_LT(brightnessOfE9(45), ofBuild / 2);
    EXPECT_THAT(drawnTexts(find<QWidget>("lanes")), Contains("blender, mean"));
    EXPECT_EQ(std::ranges::count(drawnTexts(find<QWidget>("chipMap")), "20% of it"), 5);
}

TEST_F(FirstScreen, AnIdleMachineShowsItsTurbo) {
    openStillDemo("desktop", DemoDay::Quiet);
    EXPECT_THAT(label("tiles"), testing::ContainsRegex("peak 5\\.[0-9]+, turbo works"));
    const QImage chart = find<QWidget>("lanes").grab().toImage();
    const QRgb dot = mix(theme().surface, theme().kind(0), 0.8).rgb();
    int dotPixels = 0;
    for (int y = 30; y < 80; ++y) { // The top of the clock chart, above the base clock.
        for (int x = 130; x < chart.width() - 130; ++x) {
            dotPixels += chart.pixel(x, y) == dot ? 1 : 0;
        }
    }
    EXPECT_GT(dotPixels, 20);
}

TEST_F(FirstScreen, WhatAMachineLacksTakesOneLine) {
    openStillDemo("i5-650");
    const Strings texts = drawnTexts(window->monitor());
    EXPECT_THAT(texts, AllOf(Contains(StartsWith("No power is shown: ")), Not(Contains("Power")), Contains("Heat")));
}

TEST_F(FirstScreen, SaysThatWattsNeedAPasswordWhereTheyDo) {
    Rig rig("hybrid");
    Timeline timeline = rig.watch(1);
    Machine machine = *timeline.machine;
    Sample sample = *timeline.history.latest();
    findBy(machine.sources, &SourceStatus::name, "energy")->usable = false;
    sample.packages.front().watts = missing;
    timeline = Timeline();
    timeline.apply(std::make_shared<const Machine>(machine));
    timeline.apply(std::make_shared<const Sample>(sample));
    struct Locked : QWidget {
        void paintEvent(QPaintEvent* /*event*/) override {
            QPainter painter(this);
            Picture(builder.data(), rect(), {.canUnlock = true}).paintLabels(painter, {});
        }
        PictureBuilder builder;
    } locked;
    locked.builder.build(timeline, timeline.history.extent(), {});
    locked.resize(900, 500);
    locked.show();
    EXPECT_THAT(drawnTexts(locked), Contains("No power is shown: watts need your password, so click Unlock."));
}

TEST_F(FirstScreen, TheCursorReadsOutEveryCore) {
    openStillDemo("desktop");
    window->view().setCursor(timeline().history.extent().toS - 45); // During the build.
    const Strings lanes = drawnTexts(find<QWidget>("lanes"));
    EXPECT_EQ(std::ranges::count_if(lanes, [](const std::string& text) { return text.starts_with("step +"); }), 16);
    EXPECT_EQ(std::ranges::count_if(drawnTexts(find<QWidget>("chipMap")),
                                    [](const std::string& text) { return parseNumber(text) > 3; }),
              16);
}

TEST_F(FirstScreen, TheTilesTheVerdictAndTheLanesAgree) {
    openStillDemo("x3d", DemoDay::Quiet);
    const Column& now = window->monitor().model().summary();
    EXPECT_THAT(label("explanation"), HasSubstr(fmt::format(" {:.0f}% of the time", now.deepSleepPct)));
    EXPECT_THAT(label("tiles"), HasSubstr(fmt::format("Deep sleep {:.0f}%", now.deepSleepPct)));
    EXPECT_THAT(drawnTexts(find<QWidget>("lanes")), Contains(formatWatts(now.watts).toStdString()));
    EXPECT_GE(maxOf(window->monitor().model().readout()->cores, &CoreCell::mhz),
              headlineClockMhz(window->monitor().model().explanation()));
}

} // namespace
} // namespace turboscope
