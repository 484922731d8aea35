#include "machine/machine_tab.h"

#include "machine/detect/detect.h"
#include "style/keyboard_focus.h"
#include "support/rig.h"

#include <QApplication>
#include <QClipboard>
#include <QScrollArea>
#include <QScrollBar>
#include <QTest>
#include <QTextEdit>

namespace turboscope {
namespace {

class MachineTabTest : public testing::Test {
protected:
    void open(const std::string& model, QSize size) {
        Rig rig(model);
        machine = *rig.machine();
        tab.display(machine, readSettings(rig.os, machine));
        tab.resize(size);
        tab.show();
        tab.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&tab));
        QApplication::processEvents();
    }
    [[nodiscard]] QList<QTextEdit*> cards() const { return tab.findChildren<QTextEdit*>(); }

    Machine machine;
    MachineTab tab;
};

TEST_F(MachineTabTest, HasRoomForEveryCardAtAnyWidth) {
    for (const auto& [size, columns] : {std::pair(QSize(1024, 540), 2U), {{1366, 700}, 3U}, {{2560, 1380}, 3U}}) {
        for (const char* model : {"desktop", "i5-650", "server:512"}) {
            open(model, size);
            std::set<int> edges;
            for (const QTextEdit* card : cards()) {
                edges.insert(card->x());
                EXPECT_LE(card->document()->size().height(), card->height()) << model;
                EXPECT_LE(card->document()->idealWidth(), card->width()) << model;
                EXPECT_TRUE(card->parentWidget()->rect().contains(card->geometry())) << model;
            }
            EXPECT_EQ(edges.size(), columns) << model << ' ' << size.width();
            EXPECT_EQ(tab.findChild<QScrollArea*>()->horizontalScrollBar()->maximum(), 0);
        }
    }
}

TEST_F(MachineTabTest, IsReadAndCopiedByKeyboard) {
    open("desktop", {1024, 400});
    cards().front()->setFocus();
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_PageDown);
    EXPECT_GT(tab.findChild<QScrollArea*>()->verticalScrollBar()->value(), 0);
    Strings visited;
    for (qsizetype step = 0; step < cards().size(); ++step) {
        visited.push_back(QApplication::focusWidget()->accessibleName().toStdString());
        moveFocusInReadingOrder(tab, true);
    }
    EXPECT_THAT(visited, ElementsAre("Processor", "Cores and caches", "Sleep states", "Clocks and turbo steps",
                                     "Power and heat limits", "Settings", "System", "Where the figures come from"));
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_C, Qt::ControlModifier);
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("i7-13700K"));
}

TEST_F(MachineTabTest, ShowsAFilesTextAsText) {
    open("hybrid", {1366, 700});
    machine.identity.brand = "<h1>%1</h1>";
    machine.kernel = std::string(300, 'x');
    tab.display(machine, {});
    EXPECT_THAT(cards().front()->toPlainText().toStdString(), HasSubstr("<h1>%1</h1>"));
    for (const QTextEdit* card : cards()) {
        EXPECT_LE(card->document()->size().width(), card->width());
    }
}

} // namespace
} // namespace turboscope
