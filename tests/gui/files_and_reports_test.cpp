#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "os/process/identity.h"

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QDropEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QSignalSpy>
#include <QXmlStreamReader>

#include <numbers>

namespace turboscope {
namespace {

using testing::HasSubstr;
using testing::Not;

class FilesWindow : public WindowTest {
protected:
    /// Returns why reading failed, or nothing.
    std::string openFile(const std::string& path) {
        window = std::make_unique<MainWindow>(FileChoice{path}, WindowOptions{.remembers = false});
        QSignalSpy read(window.get(), &MainWindow::fileRead);
        show();
        EXPECT_TRUE(eventually([&] { return !read.empty(); }));
        return read.empty() ? "" : read[0][0].toString().toStdString();
    }
    [[nodiscard]] std::string saved(const std::string& name, const ReportText& text = {}) const {
        window->reportMaker()(text)->save(scratch.path(name));
        return fileText(scratch.path(name));
    }
    static std::size_t entriesIn(const char* folder) {
        return QDir(folder).entryList(QDir::AllEntries | QDir::System).size();
    }
};

TEST_F(FilesWindow, ARecordingHoldsTheHistoryThatWasOnScreen) {
    openDemo("hybrid");
    const SamplePtr first = timeline().history.all().front();
    window->live()->feed.startRecording(scratch.path("kept.tscope"));
    ASSERT_TRUE(eventually([&] { return find<QAbstractButton>("record").isChecked(); }));
    ASSERT_TRUE(samplesArrive(3));
    const std::size_t seen = timeline().history.all().size();
    ASSERT_TRUE(samplesArrive(1));
    click("record");

    EXPECT_EQ(openFile(scratch.path("kept.tscope")), "");
    EXPECT_GE(timeline().history.all().size(), seen);
    EXPECT_NEAR(timeline().history.all().front()->cpus[3].busyMhz, first->cpus[3].busyMhz, 0.5);
    EXPECT_TRUE(labelComesToHold("title", "simulated"));
}

TEST_F(FilesWindow, ARecordingOfThisMachineHasItsClockOffsetsBeforeTheHistory) {
    open({});
    ASSERT_TRUE(samplesArrive(2));
    window->live()->feed.startRecording(scratch.path("kept.tscope"));
    ASSERT_TRUE(eventually([&] { return find<QAbstractButton>("record").isChecked(); }));
    const std::string text = fileText(scratch.path("kept.tscope"));
    const auto offsets = clockOffsetsIn(Json::parse(words(text, "\n").at(1)));
    const std::chrono::duration<double> monotonic = std::chrono::steady_clock::now().time_since_epoch();
    EXPECT_NEAR(timeline().history.latest()->timeS + offsets.value_or(ClockOffsets()).at(1), monotonic.count(), 30);
}

TEST_F(FilesWindow, PastedTextIsDiagnosedInAWindowOfItsOwn) {
    for (const auto& [file, labelName, words] : {std::tuple("tlp-stat.txt", "explanation", "urbo is off"),
                                                 {"tlp-stat.txt", "message", "read tlp-stat"},
                                                 {"turbostat-summary.txt", "explanation", "power limit of 65 W"},
                                                 {"go-bench.txt", "title", "Comparison"}}) {
        openDemo("i5-650");
        QApplication::clipboard()->setText(
            QString::fromStdString(fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/" + std::string(file))));
        QTest::keySequence(window.get(), QKeySequence::Paste);
        for (QWidget* widget : QApplication::topLevelWidgets()) {
            if (auto* opened = qobject_cast<MainWindow*>(widget); opened != nullptr && opened->live() == nullptr) {
                window.reset(opened);
                break;
            }
        }
        ASSERT_EQ(window->live(), nullptr);
        EXPECT_TRUE(labelComesToHold(labelName, words)) << label(labelName);
    }
}

TEST_F(FilesWindow, AFullDiskIsReportedAndMonitoringGoesOn) {
    openDemo("i5-650");
    window->live()->feed.startRecording("/dev/full");
    EXPECT_TRUE(labelComesToHold("message", "No space left"));
    EXPECT_TRUE(samplesArrive(2));
    EXPECT_FALSE(find<QAbstractButton>("record").isChecked());
}

TEST_F(FilesWindow, ADroppedFileOpensAndABadOneSaysWhy) {
    openDemo("i5-650");
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(TURBOSCOPE_SOURCE_DIR "/tests/data/version-1.tscope")});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    QApplication::sendEvent(window.get(), &drop);
    for (QWidget* widget : QApplication::topLevelWidgets()) {
        if (auto* other = qobject_cast<MainWindow*>(widget); other != nullptr && other->live() == nullptr) {
            window.reset(other);
            break;
        }
    }
    ASSERT_EQ(window->live(), nullptr);
    EXPECT_TRUE(eventually([&] { return !timeline().history.all().empty(); }));

    EXPECT_THAT(openFile(scratch.write("noise", std::string("a\0b\n", 4))), HasSubstr("noise:1"));
    EXPECT_THAT(label("message"), HasSubstr("binary"));
}

TEST_F(FilesWindow, ALogWithoutBusySharesGivesNoCountOfBusyCores) {
    ASSERT_EQ(openFile(scratch.write("clocks.txt", "CPU\tBzy_MHz\n-\t4100\n0\t4100\n1\t4100\n")), "");
    ASSERT_TRUE(labelComesToHold("explanation", "The load is not known"));
    EXPECT_THAT(label("tiles"), HasSubstr("Load - ()"));
}

TEST_F(FilesWindow, SettingsAloneTakeOneLineInPlaceOfTheCharts) {
    ASSERT_EQ(openFile(TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/tlp-stat.txt"), "");
    settleLayout();
    EXPECT_THAT(drawnTexts(find<QWidget>("lanes")), testing::ElementsAre("There are no samples to plot."));
    EXPECT_FALSE(find<QWidget>("tiles").isVisible());
    EXPECT_THAT(label("found"), HasSubstr("Turbo is off"));
    EXPECT_THAT(label("message"), testing::StartsWith("read tlp-stat"));
}

TEST_F(FilesWindow, EveryTurbostatLogOpensAndMakesAReport) {
    SKIP_WITHOUT_MACHINES();
    for (const QString& name : QDir((machinesFolder + "turbostat").c_str()).entryList({"*.txt"})) {
        SCOPED_TRACE(name.toStdString());
        EXPECT_EQ(openFile(machinesFolder + "turbostat/" + name.toStdString()), "");
        EXPECT_THAT(saved("log.txt"), testing::ContainsRegex("lock:? +[0-9.]+ GHz"));
        EXPECT_FALSE(window->grab().isNull());
    }
}

TEST_F(FilesWindow, AUsersTextStaysTextInEveryFormat) {
    openDemo("i5-650");
    window->live()->feed.addEvent(EventKind::Load, "<script>alert(2)</script>");
    ASSERT_TRUE(samplesArrive(3));
    const ReportText text{"<script>alert(1)</script> & \x1b[31m", "a note " + std::string(200, 'x')};

    const std::string html = reportPage(text);
    EXPECT_THAT(html, Not(HasSubstr("<script")));
    EXPECT_THAT(html, HasSubstr("&lt;script&gt;alert(1)"));
    EXPECT_THAT(html, Not(HasSubstr("http")));

    QXmlStreamReader svg(QByteArray::fromStdString(saved("report.svg", text)));
    QString svgText;
    while (!svg.atEnd()) {
        svgText += svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : "";
        ASSERT_NE(svg.name(), u"script");
    }
    EXPECT_FALSE(svg.hasError()) << svg.errorString().toStdString();
    EXPECT_THAT(svgText.toStdString(), HasSubstr("<script>alert(1)"));

    const QString plain = QString::fromStdString(saved("report.txt", text));
    EXPECT_FALSE(plain.contains('\x1b'));
    EXPECT_TRUE(plain.contains("simulated"));
    for (const QString& line : plain.split('\n')) {
        EXPECT_LE(line.size(), 72) << line.toStdString();
    }
    EXPECT_TRUE(saved("report.pdf", text).starts_with("%PDF"));
    EXPECT_EQ(QImage::fromData(QByteArray::fromStdString(saved("report.png", text))).width(), 2000);
    EXPECT_THAT(errorOf([&] { (void)saved("report.doc"); }), HasSubstr(".html"));
}

TEST_F(FilesWindow, AReportNamesTheHostOnlyWhenAsked) {
    open({});
    ASSERT_TRUE(samplesArrive(1));
    EXPECT_THAT(reportPage(), Not(HasSubstr(userAtHost())));
    EXPECT_THAT(reportPage({.nameHost = true}), HasSubstr(userAtHost()));
}

TEST_F(FilesWindow, OneKeyMakesAReportThatCanBeCopied) {
    openDemo("server:512");
    QTest::keyClick(window.get(), Qt::Key_F9);
    QTest::keyClicks(&find<QLineEdit>("reportTitle"), "My server");
    click("copyReportText");
    const QString text = QApplication::clipboard()->text();
    EXPECT_TRUE(text.startsWith("My server\n"));
    EXPECT_LT(text.count('\n'), 200);
    click("copyReportImage");
    EXPECT_EQ(QApplication::clipboard()->image().width(), 2000);
    click("copyReportMarkdown");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                testing::AllOf(HasSubstr("My server"), HasSubstr("| Core"), Not(HasSubstr("Ruled out"))));
    find<QAbstractButton>("part-why").click();
    click("copyReportMarkdown");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("Ruled out"));
}

TEST_F(FilesWindow, AMonitorReportIsOnePageWithTheMeansOfItsSpan) {
    for (const char* model : {"i5-650", "server:64", "desktop"}) {
        openStillDemo(model);
        const QImage page = window->reportMaker()({})->image();
        EXPECT_LE(page.height(), std::numbers::sqrt2 * page.width()) << model; // The proportions of A4.
    }
    // The build is over and P 0 sleeps again, but its row tells of the work that it did.
    const std::string text = saved("report.md");
    EXPECT_THAT(text, testing::ContainsRegex(R"(\| P 0 +\| +4\.[0-9]+ GHz +\| +\+[0-9]+ +\| +3[0-9] )"));
    EXPECT_THAT(text, testing::ContainsRegex(R"([0-9]{2}:[0-9]{2}:[0-9]{2} +\| Held back: power limit, 125 W)"));
}

TEST_F(FilesWindow, AReportHasTheBeforeAndAfterTableOfAChange) {
    openDemo("hybrid");
    click("loadOneCore");
    ASSERT_TRUE(samplesArrive(20));
    window->live()->whatIf.set({"turbo", "off"});
    EXPECT_TRUE(eventually([&] {
        const std::string text = join(wordList(window->reportMaker()({})->plainText()), " ");
        return contains(text, "Before and after") && contains(text, "4.80 2.50 -47.9%") && contains(text, "ops/s");
    })) << saved("report.txt");
}

TEST_F(FilesWindow, CyclingLoadsCommandsAndReportsLeaksNoDescriptorThreadOrProcess) {
    open({});
    ASSERT_TRUE(samplesArrive(2));
    const auto cycle = [&] {
        click("loadAllCores");
        window->live()->loads.start({.command = {"sleep", "1000"}, .cpus = {*timeline().machine->usable().begin()}});
        window->live()->loads.stop(CpuScope::all());
        (void)saved("cycle.pdf");
    };
    cycle();
    const auto held = [] {
        // The sampler keeps files of whichever programs run at the time open, and those come and go.
        const auto lasting = [](const std::filesystem::directory_entry& descriptor) {
            std::error_code gone;
            const std::string target = std::filesystem::read_symlink(descriptor, gone);
            return !gone && !(target.starts_with("/proc/") && std::isdigit(target.at(6)) != 0);
        };
        return std::pair(std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/fd"), lasting),
                         fileText("/proc/thread-self/children"));
    };
    const auto before = held();
    const std::size_t threads = entriesIn("/proc/self/task");
    for (int round = 0; round < 5; ++round) {
        cycle();
    }
    EXPECT_EQ(held(), before);
    EXPECT_TRUE(eventually([&] { return entriesIn("/proc/self/task") <= threads; }));
}

} // namespace
} // namespace turboscope
