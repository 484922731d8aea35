#include "monitor/views/figure_table.h"

#include "monitor/monitor_model.h"
#include "support/rig.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <QTest>

namespace turboscope {
namespace {

/// The table over the hybrid demo, whose time the test moves.
class FigureTableTest : public testing::Test {
protected:
    FigureTableTest() {
        seconds(1);
        table.activateWindow();
    }

    QTableView& shownTable(const char* name) {
        table.resize(1000, 330);
        table.show();
        return *table.findChild<QTableView*>(name);
    }
    void seconds(int count) {
        for (; count > 0; --count) {
            rig.os.sleep(monitor.secondsUntilDue());
            monitor.tick();
            feed.publish();
            judge();
        }
    }
    /// As the Monitor tab does.
    void judge() {
        view.setExtent(feed.timeline().history.extent());
        model.followFeed();
        model.buildPicture();
        model.judge();
        if (table.isVisible()) {
            table.displaySpan();
        }
    }
    [[nodiscard]] std::string coverage() const {
        return table.findChild<QLabel*>("tableCoverage")->text().toStdString();
    }
    [[nodiscard]] int column(const QString& title) const {
        for (int i = 0; i < cpus.model()->columnCount(); ++i) {
            if (cpus.model()->headerData(i, Qt::Horizontal).toString().simplified() == title) {
                return i;
            }
        }
        throw Error("there is no column {}", title.toStdString());
    }
    [[nodiscard]] std::string rowName(int row) const {
        return cpus.model()->headerData(row, Qt::Vertical).toString().toStdString();
    }
    [[nodiscard]] double cell(int row, const QString& title) const {
        return cpus.model()->index(row, column(title)).data().toDouble();
    }
    void choose(const QString& entry, const char* box = "tableStatistic") {
        table.findChild<QComboBox*>(box)->setCurrentText(entry);
    }
    void press(const char* button) { QTest::mouseClick(table.findChild<QPushButton*>(button), Qt::LeftButton); }
    void clickRow(int row, Qt::KeyboardModifiers modifiers = {}) {
        QTest::mouseClick(cpus.viewport(), Qt::LeftButton, modifiers,
                          cpus.visualRect(cpus.model()->index(row, 0)).center());
    }
    static std::string copied() { return QApplication::clipboard()->text().toStdString(); }

    Rig rig{"hybrid"};
    struct : Feed {
        [[nodiscard]] bool isLive() const override { return true; }
    } feed;
    ViewState view;
    MonitorModel model{feed, view};
    FigureTable table{{feed, view, nullptr, &model}};
    Monitor monitor{rig.os, {}, 1, true, [this](const Update& update) { feed.push(update); }};
    QTableView& cpus = shownTable("cpuTable");
    QTableView& details = shownTable("detailTable");
    QAbstractItemModelTester cpuTester{cpus.model(), QAbstractItemModelTester::FailureReportingMode::Fatal};
    QAbstractItemModelTester detailTester{details.model(), QAbstractItemModelTester::FailureReportingMode::Fatal};
};

TEST_F(FigureTableTest, AgreesWithTheTilesAndSaysWhatTimeItCovers) {
    seconds(10);
    rig.load({0});
    seconds(6);
    const Sample& tiles = model.explanation().judged;
    EXPECT_THAT(coverage(), StartsWith(fmt::format("Mean of the last 3 s; package {:.0f} W", tiles.watts())));
    EXPECT_EQ(rowName(1), "P 0, CPU 0");
    EXPECT_NEAR(cell(1, "Clock while busy MHz"), model.explanation().clockMhz, 1);
    EXPECT_GE(cell(1, "Peak clock MHz"), cell(1, "Clock while busy MHz"));
    EXPECT_GT(cell(1, "Package temperature °C"), 30);
    EXPECT_THAT(cpus.model()
                    ->headerData(column("Clock while busy MHz"), Qt::Horizontal, Qt::ToolTipRole)
                    .toString()
                    .toStdString(),
                HasSubstr("Bzy_MHz"));
}

TEST_F(FigureTableTest, CountsWhatHappenedWhileItWasHiddenUntilAReset) {
    table.hide();
    rig.load({0});
    seconds(1);
    rig.load({0}, 0);
    seconds(2);
    table.show();
    choose("Since the start", "tablePeriod");
    choose("Last");
    EXPECT_EQ(rowName(0), "All");
    EXPECT_LT(cell(1, "Busy %"), 5);
    choose("Mean");
    EXPECT_NEAR(cell(1, "Busy %"), 25, 2);
    choose("Maximum");
    EXPECT_EQ(cell(1, "Busy %"), 100);
    press("resetTable");
    seconds(1);
    EXPECT_LT(cell(1, "Busy %"), 5);
}

TEST_F(FigureTableTest, FollowsTheMarkedSpan) {
    const double startS = feed.timeline().history.extent().toS;
    rig.load({0});
    seconds(2);
    rig.load({0}, 0);
    seconds(2);
    choose("Minimum");
    view.mark(TimeSpan{startS, startS + 2});
    judge();
    EXPECT_EQ(cell(1, "Busy %"), 100);
    EXPECT_THAT(coverage(), StartsWith("Minimum of the marked 2 s"));
    view.mark(std::nullopt);
    view.setFollowing(false);
    judge();
    EXPECT_LT(cell(1, "Busy %"), 5);
    EXPECT_THAT(coverage(), StartsWith("Minimum of the 5 s in view"));
}

TEST_F(FigureTableTest, SortsByClickOrKeyAndKeepsTheSelectedCpu) {
    choose("Last");
    rig.load({9});
    seconds(4);
    clickRow(3);
    EXPECT_EQ(view.picked(), CpuSet{2});
    QHeaderView& header = *cpus.horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(column("Busy %")) + 10, 5});
    EXPECT_EQ(rowName(0), "All");
    EXPECT_EQ(rowName(1), "E 5, CPU 9");
    rig.load({9}, 0);
    rig.load({2});
    seconds(4);
    EXPECT_EQ(rowName(1), "P 1, CPU 2");
    EXPECT_TRUE(cpus.selectionModel()->isRowSelected(1));
    EXPECT_EQ(view.picked(), CpuSet{2});
    QTest::keyClick(&cpus, Qt::Key_Return);
    EXPECT_EQ(rowName(16), "P 1, CPU 2");
    QTest::keyClick(&cpus, Qt::Key_Return);
    EXPECT_EQ(rowName(3), "P 1, CPU 2");
}

TEST_F(FigureTableTest, SharesItsSelectionWithTheOtherViews) {
    clickRow(1);
    clickRow(4, Qt::ControlModifier);
    EXPECT_EQ(view.picked(), (CpuSet{0, 3}));
    EXPECT_EQ(details.model()->headerData(0, Qt::Horizontal).toString().toStdString(), "P 1, CPU 3");
    view.selectCpus(CpuSet{5});
    EXPECT_EQ(cpus.selectionModel()->selectedRows(), QModelIndexList{cpus.model()->index(6, 0)});
    clickRow(0);
    EXPECT_THAT(view.picked(), IsEmpty());
}

TEST_F(FigureTableTest, IsCopiedAsTextAndAsCsv) {
    QTest::keyClick(&cpus, Qt::Key_C, Qt::ControlModifier);
    EXPECT_THAT(copied(),
                AllOf(testing::ContainsRegex("busy, % +clock while busy, MHz"), HasSubstr("package power, W")));
    press("copyTableCsv");
    EXPECT_THAT(copied(), AllOf(StartsWith("CPU,package,statistic,Avg_MHz,"), HasSubstr("\n15,,maximum,")));
}

TEST_F(FigureTableTest, HasRoomForEveryTextAtAnyWidth) {
    rig.load({0, 8});
    seconds(2);
    for (const int width : {2000, 1000, 700}) {
        table.resize(width, 330);
        QApplication::processEvents();
        EXPECT_EQ(table.size(), QSize(width, 330));
        for (const QTableView* each : {&cpus, &details}) {
            for (int i = 0; i < each->model()->columnCount(); ++i) {
                EXPECT_GE(each->columnWidth(i), each->horizontalHeader()->sectionSizeHint(i));
                EXPECT_GE(each->columnWidth(i), static_cast<const QAbstractItemView*>(each)->sizeHintForColumn(i));
            }
        }
    }
}

} // namespace
} // namespace turboscope
