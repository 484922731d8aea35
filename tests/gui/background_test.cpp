#include "state/background.h"

#include <QSemaphore>
#include <QTest>
#include <QThread>

#include <gmock/gmock.h>

namespace turboscope {
namespace {

class BackgroundWork : public testing::Test {
protected:
    void start(const std::function<QString()>& work) {
        background->run(
            work, [this](const QString& result) { note("done: " + result); },
            [this](const QString& message) { note("failed: " + message); });
    }
    void note(const QString& outcome) {
        EXPECT_EQ(QThread::currentThread(), QCoreApplication::instance()->thread());
        outcomes.push_back(outcome.toStdString());
    }
    [[nodiscard]] bool outcomeArrives() const {
        return QTest::qWaitFor([this] { return !outcomes.empty(); }, 60000);
    }

    std::vector<std::string> outcomes;
    QSemaphore started;
    QSemaphore mayEnd;
    std::unique_ptr<Background> background = std::make_unique<Background>();
};

TEST_F(BackgroundWork, RunsOnAnotherThreadAndReportsOnThisOne) {
    start([window = QThread::currentThread()] { return QThread::currentThread() == window ? "here" : "elsewhere"; });
    ASSERT_TRUE(outcomeArrives());
    EXPECT_THAT(outcomes, testing::ElementsAre("done: elsewhere"));
}

TEST_F(BackgroundWork, ReportsWhatIsThrown) {
    start([]() -> QString { throw std::runtime_error("no such file"); });
    ASSERT_TRUE(outcomeArrives());
    EXPECT_THAT(outcomes, testing::ElementsAre("failed: no such file"));
}

TEST_F(BackgroundWork, ReportsOnlyTheLatestWork) {
    start([this] {
        started.release();
        mayEnd.acquire();
        return "first";
    });
    started.acquire();
    start([] { return "second"; });
    start([] { return "third"; });
    mayEnd.release();
    ASSERT_TRUE(outcomeArrives());
    EXPECT_THAT(outcomes, testing::ElementsAre("done: third"));
}

TEST_F(BackgroundWork, ReportsNothingOnceItIsDestroyed) {
    start([this] {
        started.release();
        return "late";
    });
    started.acquire();
    background.reset();
    QCoreApplication::sendPostedEvents();
    EXPECT_THAT(outcomes, testing::IsEmpty());
}

} // namespace
} // namespace turboscope
