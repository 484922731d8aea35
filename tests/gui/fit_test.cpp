#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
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

/// With TURBOSCOPE_SHOTS set to a folder, it also saves a picture of each thing that it checks.
class Fit : public WindowTest, public testing::WithParamInterface<const char*> {
protected:
    void TearDown() override { applyTheme(ThemeChoice::Light); }

    void check(const std::string& what, QSize size) {
        ASSERT_TRUE(samplesArrive(2));
        settleLayout();
        const std::string name =
            fmt::format("{}-{}x{}-{}", replaceAll(GetParam(), ":", ""), size.width(), size.height(), what);
        EXPECT_EQ(window->size(), size) << name;
        EXPECT_THAT(findTextFaults(*window), testing::IsEmpty()) << name;
        if (const QString folder = qEnvironmentVariable("TURBOSCOPE_SHOTS"); !folder.isEmpty()) {
            window->saveScreenshot(QDir(folder).filePath(name.c_str()).toStdString() + ".png");
        }
    }
};

TEST_P(Fit, NoTextIsCutOrOverlapsInAnyTabOrView) {
    openDemo(GetParam());
    window->live()->loads.start({.workload = "integer", .cpus = {0, 1}});
    ASSERT_TRUE(samplesArrive(4));
    window->live()->whatIf.set({"turbo", "off"});
    ASSERT_TRUE(labelComesToHold("explanation", "Turbo is off"));
    for (const QSize size : {QSize(1024, 600), QSize(1366, 768), QSize(2560, 1440)}) {
        applyTheme(size.width() == 1366 ? ThemeChoice::Dark : ThemeChoice::Light);
        window->resize(size);
        window->showTab(Tab::Monitor);
        window->showView(*findView("wakers"));
        ASSERT_TRUE(labelComesToHold("wakerTitle", "a second"));
        check("wakers", size);
        for (const ViewDefinition& view : monitorViews()) {
            if (view.name != "wakers") {
                window->showView(view);
                check(view.name, size);
            }
        }
        window->showView(monitorViews().front());
        if (size.width() == 1024) {
            click("showWhatIf");
            window->view().setCursor(window->view().visible().toS - 0.3);
            window->view().mark(TimeSpan{window->view().visible().toS - 1, window->view().visible().toS});
            check("what-if", size);
            window->view().setCursor(missing);
            window->view().mark(std::nullopt);
            click("showWhatIf");
        }
        click("whyNotFaster");
        check("why", size);
        click("whyNotFaster");
        window->showTab(Tab::Experiments);
        for (const auto& [page, name] : {std::pair(1, "results"), {2, "tune"}, {0, "experiments"}}) {
            window->findChild<QTabBar*>("experimentPages")->setCurrentIndex(page);
            check(name, size);
        }
        window->showTab(Tab::Machine);
        check("machine", size);
    }
    window->setCompact(true);
    check("compact", window->size());
    EXPECT_LT(window->height(), 160);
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

INSTANTIATE_TEST_SUITE_P(Demos, Fit, testing::Values("i5-650", "hybrid", "server:512"));

} // namespace

} // namespace turboscope
