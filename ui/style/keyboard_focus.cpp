#include "style/keyboard_focus.h"

#include "style/flat_style.h"
#include "style/theme.h"

#include <QApplication>
#include <QFocusEvent>
#include <QLayout>
#include <QPainter>
#include <QPointer>
#include <QScrollArea>
#include <QSplitter>

namespace turboscope {
namespace {

/// Lies over the focused widget as its child, so it moves with it. It covers only the edge, and costs no repaints.
class FocusRing : public QWidget {
public:
    explicit FocusRing(QWidget& focused) : QWidget(&focused) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        focused.installEventFilter(this);
        fit();
        show();
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Resize) {
            fit();
        }
        return false;
    }
    void paintEvent(QPaintEvent* /*event*/) override {
        const bool onAccent = parentWidget()->property(primaryProperty).toBool();
        QPainter(this).fillRect(rect(), onAccent ? theme().text : theme().accent);
    }

private:
    void fit() {
        setGeometry(parentWidget()->rect());
        setMask(QRegion(rect()).subtracted(rect().adjusted(2, 2, -2, -2)));
    }
};

/// Qt closes an open list on Esc, and then hands the same key to the window's shortcut as well.
class EscapeCatcher : public QObject {
public:
    using QObject::QObject;

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
            event->accept();
        }
        return false;
    }
};

void listInReadingOrder(QWidget& widget, QWidgetList& stops);

void listInReadingOrder(const QLayout& layout, QWidgetList& stops) {
    for (int i = 0; i < layout.count(); ++i) {
        if (QWidget* widget = layout.itemAt(i)->widget()) {
            listInReadingOrder(*widget, stops);
        } else if (const QLayout* inner = layout.itemAt(i)->layout()) {
            listInReadingOrder(*inner, stops);
        }
    }
}

void listInReadingOrder(QWidget& widget, QWidgetList& stops) {
    if (!widget.isVisible() || !widget.isEnabled()) {
        // A widget that has just gone still marks the place from which the focus moves on.
        if (QWidget* focused = widget.window()->focusWidget(); focused == &widget || widget.isAncestorOf(focused)) {
            stops << focused;
        }
        return;
    }
    if (auto* splitter = qobject_cast<QSplitter*>(&widget)) {
        for (int i = 0; i < splitter->count(); ++i) {
            listInReadingOrder(*splitter->widget(i), stops);
        }
    } else if (auto* area = qobject_cast<QScrollArea*>(&widget); area != nullptr && area->widget() != nullptr) {
        listInReadingOrder(*area->widget(), stops);
    } else if ((widget.focusPolicy() & Qt::TabFocus) != 0) {
        stops << &widget;
    } else if (widget.layout() != nullptr) {
        listInReadingOrder(*widget.layout(), stops);
    }
}

} // namespace

void showFocusRings() {
    QObject::connect(
        qApp, &QApplication::focusChanged, qApp, [ring = QPointer<QWidget>()](QWidget* /*old*/, QWidget* now) mutable {
            if (!ring.isNull()) {
                ring->hide();
                ring->deleteLater();
            }
            // The second test keeps the ring from following a click.
            const bool byKeyboard = now != nullptr && now->window()->testAttribute(Qt::WA_KeyboardFocusChange) &&
                                    QApplication::mouseButtons() == Qt::NoButton;
            ring = byKeyboard && now->window()->windowType() != Qt::Popup ? new FocusRing(*now) : nullptr;
        });
}

void keepEscapeInPopups() {
    auto* catcher = new EscapeCatcher(qApp);
    QObject::connect(qApp, &QApplication::focusChanged, catcher, [catcher](QWidget* /*old*/, QWidget* now) {
        if (now != nullptr && now->window()->windowType() == Qt::Popup) {
            now->installEventFilter(catcher);
        }
    });
}

bool moveFocusInReadingOrder(QWidget& window, bool forwards) {
    QWidgetList stops;
    listInReadingOrder(*window.layout(), stops);
    if (stops.isEmpty()) {
        return false;
    }
    if (!forwards) {
        std::ranges::reverse(stops);
    }
    const QWidget* last = window.focusWidget();
    QWidget* next = stops[(stops.indexOf(last) + 1) % stops.size()];
    // Qt also calls this when the focused widget is hidden or disabled. Then no key was pressed, and nothing may
    // scroll.
    if (last != nullptr && !(last->isVisible() && last->isEnabled())) {
        if (next != last) {
            next->setFocus(Qt::OtherFocusReason);
        }
        return next != last;
    }
    window.setAttribute(Qt::WA_KeyboardFocusChange);
    next->setFocus(forwards ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    for (QWidget* parent = next->parentWidget(); parent != nullptr; parent = parent->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(parent)) {
            area->ensureWidgetVisible(next, 0, 12);
        }
    }
    return true;
}

} // namespace turboscope
