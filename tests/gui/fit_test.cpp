#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "monitor/side/incident_list.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDir>
#include <QScrollArea>
#include <QTabBar>

namespace turboscope {
namespace {

TEST(TextFaults, AreFoundWhereTheyAre) {
    QWidget window;
    window.resize(300, 100);
    const auto place = [&](const char* text, const QRect& box) { (new QLabel(text, &window))->setGeometry(box); };
    place("whole", {0, 0, 100, 30});
    place("far too long for its label", {0, 30, 40, 30});
    place("one", {150, 0, 100, 30});
    place("two", {155, 0, 100, 30});
    place("short…", {150, 50, 100, 30});
    window.show();
    ASSERT_TRUE(QTest::qWaitForWindowExposed(&window));
    EXPECT_THAT(findTextFaults(window),
                testing::ElementsAre(testing::EndsWith("is cut"), testing::EndsWith("overlaps 'one'"),
                                     testing::EndsWith("is shortened")));
}

TEST(TextFaults, ALabelsOwnEllipsisIsNoneUntilTheLabelIsTooNarrow) {
    QWidget window;
    window.resize(300, 100);
    auto* label = new FittingLabel;
    label->setParent(&window);
    label->setGeometry(0, 0, 300, 30);
    label->setTexts({"Counting wake-ups…"});
    window.show();
    ASSERT_TRUE(QTest::qWaitForWindowExposed(&window));
    EXPECT_THAT(findTextFaults(window), testing::IsEmpty());
    label->resize(60, 30);
    EXPECT_THAT(findTextFaults(window), testing::ElementsAre(testing::EndsWith("is shortened")));
}

class Fit : public WindowTest, public testing::WithParamInterface<const char*> {
protected:
    void TearDown() override {
        applyTheme(ThemeChoice::Light);
        QApplication::setFont(usualFont_);
    }

    void check(const std::string& what, QSize size) {
        settleLayout();
        const std::string name = fmt::format("{} at {}x{}", what, size.width(), size.height());
        EXPECT_EQ(window->size(), size) << name;
        EXPECT_THAT(findTextFaults(*window), testing::IsEmpty()) << name;
    }

    void checkMonitor(QSize size) {
        SidePanel& side = window->monitor().sidePanel();
        window->showTab(Tab::Monitor);
        window->showView(*findView("wakers"));
        ASSERT_TRUE(labelComesToHold("wakerTitle", "a second"));
        check("wakers", size);
        side.showPage(SidePage::Incidents);
        check("incidents", size);
        side.showPage(SidePage::Programs);
        for (const char* view : {"table", "programs", "lines", "lanes"}) {
            window->showView(*findView(view));
            check(view, size);
        }
        side.showPage(SidePage::WhatIf);
        check("what if", size);
        side.incidents().step(false);
        window->view().setCursor(window->view().visible().toS - 0.3);
        side.showWhy(true);
        ASSERT_TRUE(labelComesToHold("tiles", "marked"));
        check("why, on an incident", size);
        window->view().setCursor(missing);
        click("spanHour");
        side.setOpen(false);
        check("an hour", size);
        click("spanLive");
    }

    void checkEveryScreen(const std::vector<QSize>& sizes) {
        open({.demo = GetParam(), .demoDay = DemoDay::Busy}, {.intervalS = 0.5, .remembers = false});
        window->live()->loads.start({.workload = "integer", .cpus = {0, 1}});
        ASSERT_TRUE(samplesArrive(3));
        window->live()->whatIf.set({"turbo", "off"});
        ASSERT_TRUE(samplesArrive(6));
        for (const QSize size : sizes) {
            applyTheme(size.width() == 1366 ? ThemeChoice::Dark : ThemeChoice::Light);
            window->resize(size);
            checkMonitor(size);
            window->showTab(Tab::Experiments);
            for (const auto& [page, name] : {std::pair(1, "results"), {2, "tune"}, {0, "experiments"}}) {
                window->findChild<QTabBar*>("experimentPages")->setCurrentIndex(page);
                check(name, size);
            }
            window->showTab(Tab::Checkup);
            ASSERT_TRUE(eventually([&] { return find<QAbstractButton>("startCheckup").text().contains("seconds"); }));
            check("check-up", size);
            window->showTab(Tab::Machine);
            check("machine", size);
        }
        window->setCompact(true);
        settleLayout();
        check("compact", window->size());
        EXPECT_LT(window->height(), 230);
    }

private:
    QFont usualFont_ = QApplication::font();
};

TEST_P(Fit, NoTextIsCutOrOverlapsInAnyTabOrView) {
    checkEveryScreen({{1024, 600}, {1366, 768}, {1920, 1080}, {2560, 1440}});
}

TEST_P(Fit, NorInAWiderFont) {
    QApplication::setFont(QFont("DejaVu Sans", 9));
    checkEveryScreen({{1024, 600}, {1280, 720}});
}

using FitReport = WindowTest;

TEST_F(FitReport, ThePreviewIsAsWideAsItsRoom) {
    openDemo("i5-650");
    click("report");
    auto& dialog = find<ReportDialog>();
    const auto& page = *dialog.findChild<QScrollArea*>();
    for (const int width : {1008, 800}) {
        dialog.resize(width, 550);
        QApplication::processEvents();
        EXPECT_EQ(page.widget()->width(), page.viewport()->width()) << width;
    }
}

INSTANTIATE_TEST_SUITE_P(Demos, Fit, testing::Values("i5-650", "desktop", "x3d", "laptop", "server:512"));

} // namespace

} // namespace turboscope
