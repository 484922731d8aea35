#include "experiments/experiments_tab.h"
#include "experiments/plan_panel.h"
#include "experiments/result_view.h"
#include "window_fixture.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QSpinBox>
#include <QTabBar>

namespace turboscope {
namespace {

class ExperimentsWindow : public WindowTest {
protected:
    void openTab(const std::string& model) {
        openDemo(model);
        window->resize(1024, 600);
        window->showTab(Tab::Experiments);
        ASSERT_TRUE(eventually([&] { return !window->live()->whatIf.knobs().empty(); }));
        QApplication::processEvents();
    }

    [[nodiscard]] Strings checkedLabels() const {
        Strings labels;
        for (const QCheckBox* box : find<PlanPanel>().findChildren<QCheckBox*>()) {
            if (box->isChecked()) {
                labels.push_back(box->text().toStdString());
            }
        }
        return labels;
    }

    [[nodiscard]] std::vector<Factor> factors() const { return find<PlanPanel>().plan().factors; }
};

TEST_F(ExperimentsWindow, EachCardGivesItsLengthAndNeedsAndOneIsOpen) {
    openTab("i5-650");
    for (const std::string& name : presetNames()) {
        click(("preset-" + name).c_str());
        for (const std::string& other : presetNames()) {
            EXPECT_EQ(find<QAbstractButton>(("preset-" + other).c_str()).isChecked(), other == name);
        }
        // Results, the manual and the command line know it by the same name.
        const QString title = find<QAbstractButton>(("preset-" + name).c_str()).parentWidget()->accessibleName();
        EXPECT_EQ(title.toLower().replace(' ', '-').toStdString(), name);
        EXPECT_EQ(find<PlanPanel>().plan(), findPreset(name));
    }
    EXPECT_EQ(label("length-idle-depth"), "About 40\u00A0s");
    EXPECT_THAT(label("needs-idle-depth"), testing::StartsWith("Changes Deepest"));
    EXPECT_EQ(label("needs-scaling"), "Changes no setting.");
}

TEST_F(ExperimentsWindow, TheFormShowsRealValuesAsCheckBoxes) {
    openTab("i5-650");
    click("preset-scaling");
    EXPECT_EQ(checkedLabels(), (Strings{"1", "2", "3", "4", "6", "8"}));
    click("preset-idle-depth");
    EXPECT_EQ(checkedLabels(), (Strings{"C1", "C2", "C3"}));
    EXPECT_EQ(find<QComboBox>("planCpus").currentText().toStdString(), "one thread (Core 0, CPU 0)");
    EXPECT_EQ(find<PlanPanel>().plan().cpus, "one-core");
    find<QCheckBox>("value-idle-limit-C2").click();
    EXPECT_EQ(factors(), (std::vector<Factor>{{"idle-limit", {"C1", "C3"}}}));
    EXPECT_THAT(label("estimate"), testing::StartsWith("2 configurations, 10 runs of each"));
    find<QCheckBox>("value-idle-limit-C1").click();
    find<QCheckBox>("value-idle-limit-C3").click();
    EXPECT_THAT(label("estimate"), testing::HasSubstr("at least one value"));
    EXPECT_FALSE(find<QAbstractButton>("runExperiment").isEnabled());
}

TEST_F(ExperimentsWindow, ASettingOrANameOfOnesOwnCanBeAdded) {
    openTab("hybrid");
    find<ExperimentsTab>().open({});
    QTest::keyClicks(&find<QComboBox>("factorName"), "size");
    QTest::keyClicks(&find<QLineEdit>("factorValues"), "1, 2");
    QComboBox& next = *window->findChildren<QComboBox*>("factorName").back();
    next.setCurrentIndex(next.findData("turbo"));
    ASSERT_EQ(factors().size(), 2);
    EXPECT_EQ(factors()[0], (Factor{"size", {"1", "2"}}));
    EXPECT_EQ(factors()[1].name, "turbo");
    EXPECT_THAT(checkedLabels(), testing::UnorderedElementsAre("on", "off"));
}

TEST_F(ExperimentsWindow, TheTabKeyGoesFromTheCardsThroughTheValuesToRun) {
    openTab("i5-650");
    click("preset-idle-depth");
    QApplication::processEvents();
    find<QTabBar>("experimentPages").setFocus();
    Strings stops;
    while (stops.size() < 60 && !contains(stops, "runExperiment")) {
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        stops.push_back(QApplication::focusWidget()->objectName().toStdString());
    }
    const Strings wanted{"preset-turbo-ladder",
                         "run-clocksource",
                         "value-idle-limit-C1",
                         "value-idle-limit-C3",
                         "planWorkload",
                         "planRuns",
                         "savePlan",
                         "runExperiment"};
    std::erase_if(stops, [&](const std::string& stop) { return !contains(wanted, stop); });
    EXPECT_EQ(stops, wanted);
}

TEST_F(ExperimentsWindow, ACommandIsOfferedOnlyWhereItIsTaken) {
    openTab("i5-650");
    const auto& workload = find<QComboBox>("planWorkload");
    for (const std::string& name : presetNames()) {
        click(("preset-" + name).c_str());
        const QModelIndex own = workload.model()->index(workload.findText("My command"), 0);
        EXPECT_EQ(own.flags().testFlag(Qt::ItemIsEnabled), name != "turbo-ladder" && name != "wake-cost") << name;
        EXPECT_EQ(find<QLineEdit>("planName").text().toStdString(), findPreset(name)->title);
        EXPECT_EQ(find<PlanPanel>().plan().name, name);
    }
}

TEST_F(ExperimentsWindow, EveryPresetFitsASmallScreen) {
    for (const char* model : {"i5-650", "hybrid", "server:256"}) {
        openTab(model);
        for (const std::string& name : presetNames()) {
            SCOPED_TRACE(std::string(model) + ' ' + name);
            click(("preset-" + name).c_str());
            QTest::qWait(1);
            EXPECT_EQ(window->size(), QSize(1024, 600));
            for (const QScrollArea* area : find<ExperimentsTab>().findChildren<QScrollArea*>()) {
                EXPECT_TRUE(!area->isVisible() || area->horizontalScrollBar()->maximum() == 0);
            }
            EXPECT_THAT(checkedLabels(), testing::Each(testing::Not(testing::StartsWith("@"))));
        }
    }
}

TEST_F(ExperimentsWindow, ARunShowsItsProgressAndTimeLeft) {
    openTab("i5-650");
    click("preset-idle-depth");
    find<QDoubleSpinBox>("planSeconds").setValue(0.1);
    click("runExperiment");
    EXPECT_TRUE(eventually([&] { return find<ResultView>().isVisible(); }));
    ASSERT_TRUE(eventually([&] { return window->live()->experiment.result().runsDone() >= 1; }));
    EXPECT_THAT(label("experimentProgress"),
                testing::MatchesRegex("[0-9]+ of 30 runs, about [0-9]+ .* left; now C[123]"));
    click("cancelExperiment");
}

} // namespace
} // namespace turboscope
