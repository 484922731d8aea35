#pragma once

#include "monitor/monitor_tab.h"
#include "monitor/side/chip_map.h"
#include "support/files.h"
#include "window/main_window.h"

#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QLayout>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QSignalSpy>
#include <QTest>
#include <QTimer>

namespace turboscope {

/// Counts how often a widget is painted.
class PaintCounter : public QObject {
public:
    explicit PaintCounter(QWidget& widget) { widget.installEventFilter(this); }
    int count = 0;

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        count += event->type() == QEvent::Paint ? 1 : 0;
        return false;
    }
};

/// Opens real windows, and works them as a user would.
class WindowTest : public testing::Test {
protected:
    WindowTest() {
        qputenv("XDG_DATA_HOME", scratch.path("data").c_str());
        qputenv("HOME", scratch.path().c_str());
    }

    void open(const MachineChoice& choice, WindowOptions options = {.intervalS = 0.1, .remembers = false}) {
        window = std::make_unique<MainWindow>(std::make_unique<Session>(choice), options);
        window->resize(1280, 760); // The offscreen screen is smaller.
        show();
    }
    void openDemo(const std::string& model) {
        open({.demo = model});
        ASSERT_TRUE(samplesArrive(2));
    }
    /// With its two minutes of history, and the clock stopped.
    void openStillDemo(const std::string& model, DemoDay day = DemoDay::Busy, QSize size = {1366, 768}) {
        open({.demo = model, .demoClock = SimulatorClock::Fake, .demoDay = day}, {.intervalS = 1, .remembers = false});
        window->resize(size);
        settleLayout();
    }
    void show() const {
        window->show();
        window->activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    }

    template <typename Widget>
    [[nodiscard]] Widget& find(const char* name = nullptr) const {
        auto* widget = window->findChild<Widget*>(name);
        if (widget == nullptr) {
            throw Error("the window has no widget named {}", name != nullptr ? name : typeid(Widget).name());
        }
        return *widget;
    }
    void click(const char* name) const {
        auto& button = find<QAbstractButton>(name);
        ASSERT_TRUE(eventually([&] { return button.isVisible() && button.isEnabled(); })) << name;
        QTest::mouseClick(&button, Qt::LeftButton);
    }
    /// For a button that opens a modal dialog.
    template <typename Dialog>
    void clickAndAnswer(const char* button, const std::function<void(Dialog&)>& answer) const {
        QTimer waiting;
        QObject::connect(&waiting, &QTimer::timeout, [&] {
            if (auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget())) {
                answer(*dialog);
            }
        });
        waiting.start(5);
        click(button);
    }
    /// On the chip map.
    void clickCore(int cpu, Qt::KeyboardModifiers modifiers = {}) const {
        const auto& cores = window->monitor().model().picture().order.cores;
        const auto core = std::ranges::find_if(cores, [cpu](const NamedCore& each) { return each.cpus.contains(cpu); });
        auto& map = find<ChipMap>("chipMap");
        ASSERT_TRUE(map.isVisible());
        QTest::mouseClick(&map, Qt::LeftButton, modifiers, map.cells().at(core - cores.begin()).center());
    }
    /// A label's text, or what a widget that paints its own tells a screen reader.
    [[nodiscard]] std::string label(const char* name) const {
        auto& widget = find<QWidget>(name);
        const auto* plain = qobject_cast<QLabel*>(&widget);
        return (plain != nullptr ? plain->text() : widget.accessibleDescription()).toStdString();
    }

    /// The file in the Keep dialog, once it has been made.
    [[nodiscard]] std::string keptText() const {
        const auto& text = find<QPlainTextEdit>("keptText");
        EXPECT_TRUE(eventually([&] { return !text.toPlainText().isEmpty(); }));
        return text.toPlainText().toStdString();
    }

    /// The HTML report without its pictures' data, in which any short word turns up by chance.
    [[nodiscard]] std::string reportPage(const ReportText& text = {}) const {
        window->reportMaker()(text)->save(scratch.path("report.html"));
        return QString::fromStdString(fileText(scratch.path("report.html")))
            .remove(QRegularExpression("base64,[A-Za-z0-9+/=]*"))
            .toStdString();
    }

    /// Patient enough for a machine that is busy with other work.
    static bool eventually(const std::function<bool()>& condition) { return QTest::qWaitFor(condition, 60000); }
    [[nodiscard]] bool labelComesToHold(const char* name, std::string_view part) const {
        return eventually([&] { return contains(label(name), part); });
    }
    /// Lets pending changes take their room, which on a busy host takes longer than any fixed wait.
    static void settleLayout() {
        QTest::qWait(20);
        for (int pass = 0; pass < 3; ++pass) { // One pass can take all that time, and leave a redisplay pending.
            QCoreApplication::processEvents();
        }
        // The last passes deliver layout requests alone, since a new sample would change the text again.
        for (const QEvent::Type type : {QEvent::None, QEvent::LayoutRequest}) {
            for (int pass = 0; pass < 4; ++pass) {
                QCoreApplication::sendPostedEvents(nullptr, type);
            }
        }
    }
    [[nodiscard]] const Timeline& timeline() const { return window->feed().timeline(); }
    /// An empty event if there is none. On a slow host, a note that sampling slows can follow any event.
    [[nodiscard]] Event lastEvent(EventKind kind) const {
        const auto& events = timeline().events;
        const auto last =
            std::find_if(events.rbegin(), events.rend(), [&](const Event& event) { return event.kind == kind; });
        return last == events.rend() ? Event() : *last;
    }
    [[nodiscard]] bool samplesArrive(std::size_t count) const {
        // By time, since the history of a large machine soon stops growing.
        const SamplePtr last = timeline().history.latest();
        const auto isNew = [&](const SamplePtr& sample) { return !last || sample->timeS > last->timeS; };
        return eventually([&] {
            const auto all = timeline().history.all();
            return static_cast<std::size_t>(std::count_if(all.begin(), all.end(), isNew)) >= count;
        });
    }
    [[nodiscard]] CpuSample latest(int cpu) const {
        const SamplePtr sample = timeline().history.latest();
        return sample && sample->find(cpu) != nullptr ? *sample->find(cpu) : CpuSample();
    }

    ScratchFolder scratch;
    std::unique_ptr<MainWindow> window;
};

} // namespace turboscope
