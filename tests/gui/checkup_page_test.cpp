#include "experiment/checkup/run/checkup_run.h"
#include "gui/drawn_text.h"
#include "report/checkup/checkup_page.h"
#include "report/checkup/part_plots.h"
#include "report/report.h"
#include "style/theme.h"
#include "support/files.h"

#include <QPainter>
#include <QRegularExpression>
#include <QXmlStreamReader>
#include <gmock/gmock.h>

namespace turboscope {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class CheckupPageTest : public testing::Test {
protected:
    class Sheet : public QWidget {
    public:
        Sheet(CheckupPage page, int width) : page_(std::move(page)) {
            resize(width, page_.heightFor(width));
            show();
        }

    protected:
        void paintEvent(QPaintEvent* /*event*/) override {
            QPainter painter(this);
            page_.paint(painter, rect());
        }

    private:
        CheckupPage page_;
    };

    static Checkup checked(const std::string& demo, const CheckupRequest& request = {.sustainS = 40}) {
        const Session session(choiceForCheckup({.demo = demo}));
        Checkup checkup = beginCheckup(session, request);
        runCheckup(session, checkup, {});
        return checkup;
    }
    static Strings textsOf(const CheckupPage& page) {
        Sheet sheet(page, 1100);
        return drawnTexts(sheet);
    }
    static Strings faultsOf(const CheckupPage& page) {
        Strings faults;
        for (const int width : {CheckupPage::narrowest, 930, 1100, 1400, 2000}) {
            Sheet sheet(page, width);
            for (const std::string& fault : findTextFaults(sheet)) {
                faults.push_back(std::to_string(width) + ": " + fault);
            }
        }
        return faults;
    }
    static std::vector<Part> chartsOf(const CheckupPage& page) {
        std::vector<Part> parts;
        for (const PageBlock& block : page.blocksFor(1100)) {
            if (!block.name.isEmpty()) {
                parts.push_back(block.part.value());
            }
        }
        return parts;
    }
    static LinePlot sustainedPlotOf(const Checkup& checkup, std::optional<Part> running = std::nullopt) {
        return plotOf({compareCheckups({checkup}), running, 1}, Part::Sustained).value().plot;
    }
    [[nodiscard]] std::string saved(const Report& report, const std::string& name) const {
        report.save(scratch.path(name));
        return fileText(scratch.path(name));
    }

    ScratchFolder scratch;
};

TEST_F(CheckupPageTest, ItShowsTheVerdictsOwnWordsAndNoTextIsCutOrCovered) {
    for (const char* demo : {"desktop", "x3d", "laptop"}) {
        const CheckupComparison one = compareCheckups({checked(demo)});
        const CheckupPage page(one);
        EXPECT_THAT(faultsOf(page), IsEmpty()) << demo;
        const std::string text = join(textsOf(page), " ");
        const JudgedCheckup& side = one.sides.front();
        Strings expected{one.title, one.headline, "simulated", side.verdict.conditions,
                         join(side.verdict.command, " ")};
        for (const PartVerdict& part : side.verdict.parts) {
            append(expected, {part.figure, part.detail, part.grade == Grade::CouldBeBetter ? part.summary : ""});
        }
        append(expected, mapped(side.checkup.sustained.value().steps, [](const StepDown& s) { return labelOf(s); }));
        for (const std::string& words : expected) {
            EXPECT_THAT(text, HasSubstr(words)) << demo;
        }
    }
}

TEST_F(CheckupPageTest, OnlyAnAllClearIsGreenAndOnlyAShortfallIsAmber) {
    CheckupComparison one = compareCheckups({checked("desktop", {.parts = {Part::OneCore}})});
    for (const Grade grade :
         {Grade::AsExpected, Grade::Measured, Grade::CouldBeBetter, Grade::NotJudged, Grade::NotRun}) {
        one.sides.front().verdict.parts.front().grade = grade;
        const CheckupPage page(one);
        const std::vector<PageBlock> blocks = page.blocksFor(1100);
        const QRect tile = findBy(blocks, &PageBlock::part, std::optional(Part::OneCore))->area;
        const QColor stripe = Sheet(page, 1100).grab().toImage().pixelColor(tile.left() + 2, tile.center().y());
        EXPECT_EQ(stripe == theme().healthy, grade == Grade::AsExpected);
        EXPECT_EQ(stripe == theme().warning, grade == Grade::CouldBeBetter);
        EXPECT_THAT(textsOf(page), Contains(gradeWords.of(grade)));
        EXPECT_EQ(page.partAt({50, 70, 1100, 900}, tile.topLeft() + QPoint(50, 70)), Part::OneCore);
        EXPECT_EQ(page.partAt({50, 70, 1100, 900}, tile.topLeft() + QPoint(49, 70)), std::nullopt);
    }
}

TEST_F(CheckupPageTest, APartToComeKeepsItsPlaceAndOneThatDidNotRunHasNoFrame) {
    Checkup checkup = checked("desktop", {.parts = {Part::Ramp, Part::Latency, Part::Sustained}, .sustainS = 2});
    checkup.finished = false;
    checkup.latency.reset();
    checkup.sustained.reset();
    const CheckupPage running(compareCheckups({checkup}), Part::Latency);
    EXPECT_THAT(chartsOf(running), testing::ElementsAre(Part::Sustained, Part::Ramp, Part::Latency));
    EXPECT_THAT(textsOf(running),
                testing::AllOf(Contains("measuring now"), Contains("still to come"), Not(Contains("not run"))));
    EXPECT_THAT(faultsOf(running), IsEmpty());

    const CheckupPage stopped(compareCheckups({checkup}));
    EXPECT_THAT(chartsOf(stopped), testing::ElementsAre(Part::Ramp));
    EXPECT_THAT(textsOf(stopped), testing::AllOf(Contains("not run"), Not(Contains("still to come"))));
}

TEST_F(CheckupPageTest, TheSustainedAxesKeepNoiseSmallAndAStepVisible) {
    Checkup checkup = checked("i5-650", {.parts = {Part::Sustained}, .sustainS = 10});
    std::vector<SustainedPoint>& points = checkup.sustained.value().points;
    for (std::size_t i = 0; i < points.size(); ++i) {
        points[i].mhzByGroup = {i % 2 == 0 ? 3190.0 : 3210.0};
    }
    const PlotAxis clocks = sustainedPlotOf(checkup).main.y;
    EXPECT_LT(20 / (clocks.high - clocks.low), 0.03);
    EXPECT_GT(0.05 * 3200 / (clocks.high - clocks.low), 0.1);

    checkup.finished = false;
    checkup.request.sustainS = 120;
    EXPECT_EQ(sustainedPlotOf(checkup, Part::Sustained).x.high, 120);
    EXPECT_NEAR(sustainedPlotOf(checkup).x.high, 10, 0.5);
}

TEST_F(CheckupPageTest, CoreToCoreSuitsOnePairAndALargeServer) {
    Checkup small = checked("i5-650", {.parts = {Part::Latency}});
    small.latency.value().pairs = {{0, 1, 33.2}};
    const CheckupPage pair(compareCheckups({small}));
    EXPECT_THAT(textsOf(pair), testing::IsSupersetOf({"CPU 0", "CPU 1", "33 ns"}));
    EXPECT_THAT(faultsOf(pair), IsEmpty());

    const Checkup large = checked("server:512", {.parts = {Part::Latency}});
    const CheckupPage sampled(compareCheckups({large}));
    const std::string text = join(textsOf(sampled), " ");
    EXPECT_THAT(text, HasSubstr("in a sample of"));
    for (const LatencyClass& some : latencyClasses(*large.machine, large.latency.value().pairs)) {
        EXPECT_THAT(text, HasSubstr(some.name));
    }
    EXPECT_THAT(faultsOf(sampled), IsEmpty());
}

TEST_F(CheckupPageTest, TwoSidesAreNamedAndALongNameGivesWayToALetter) {
    Checkup first = checked("desktop");
    Checkup second = checked("laptop", {.parts = {Part::OneCore, Part::Latency, Part::Sustained}, .sustainS = 30});
    first.label = "mine";
    second.label = "yours";
    const CheckupComparison both = compareCheckups({first, second});
    const Strings texts = textsOf(CheckupPage(both));
    for (const JudgedCheckup& side : both.sides) {
        EXPECT_GE(std::ranges::count(texts, side.name), std::ssize(allParts));
        EXPECT_THAT(texts, Contains(side.verdict.find(Part::Sustained)->figure));
    }
    EXPECT_THAT(faultsOf(CheckupPage(both)), IsEmpty());

    second.label = "after new paste and a very long afternoon of cleaning the fans";
    const CheckupPage lettered(compareCheckups({first, second}));
    EXPECT_THAT(textsOf(lettered), testing::IsSupersetOf(Strings{"A", "B", "A: mine", "B: " + second.label}));
    EXPECT_THAT(faultsOf(lettered), IsEmpty());
}

TEST_F(CheckupPageTest, EveryFormatHasThePageAndHostileTextStaysText) {
    const std::string hostile = "<script>%1</script>&";
    Checkup checkup = checked("laptop");
    checkup.label = hostile;
    checkup.note = std::string(300, 'W');
    checkup.groups.front().title = hostile;
    const CheckupComparison one = compareCheckups({checkup});
    EXPECT_THAT(faultsOf(CheckupPage(one)), IsEmpty());
    const std::string figure = one.sides.front().verdict.find(Part::Sustained)->figure;
    const Report report(one, {.title = "My <i>laptop", .note = "New paste\nOld <u>fan"});

    EXPECT_THAT(saved(report, "page.html"),
                testing::AllOf(HasSubstr("My &lt;i&gt;laptop"), HasSubstr("Old &lt;u&gt;fan"), HasSubstr(figure),
                               HasSubstr("simulated"), HasSubstr("&lt;script&gt;%1"), Not(HasSubstr("<script")),
                               HasSubstr("data:image/png")));
    QXmlStreamReader svg(QByteArray::fromStdString(saved(report, "page.svg")));
    QString words;
    while (!svg.atEnd()) {
        words += svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : "";
    }
    EXPECT_FALSE(svg.hasError());
    EXPECT_THAT(words.toStdString(), testing::AllOf(HasSubstr(hostile), HasSubstr("My <i>laptop"), HasSubstr(figure)));
    const QString pdf = QString::fromLatin1(QByteArray::fromStdString(saved(report, "page.pdf")));
    EXPECT_EQ(pdf.count(QRegularExpression(R"(/Type /Page\s)")), 1);
    EXPECT_TRUE(pdf.contains("/ToUnicode"));
    EXPECT_EQ(QImage::fromData(QByteArray::fromStdString(saved(report, "page.png"))).width(), 2200);
    for (const char* name : {"page.md", "page.txt"}) {
        EXPECT_THAT(saved(report, name), testing::AllOf(HasSubstr("New paste"), HasSubstr(figure)));
    }
}

TEST_F(CheckupPageTest, AnAxisHasFewTicksWhateverAFileHolds) {
    const std::vector<double> values{missing, -5, 0, 1e-300, 3200, 1e308, std::numeric_limits<double>::infinity()};
    for (const double low : values) {
        for (const double high : values) {
            const PlotAxis axis = roundAxis(low, high, 5, [](double value) { return QString::number(value); });
            EXPECT_LT(axis.low, axis.high);
            EXPECT_THAT(axis.ticks.size(), testing::AllOf(testing::Ge(2U), testing::Le(8U)));
        }
    }
}

} // namespace
} // namespace turboscope
