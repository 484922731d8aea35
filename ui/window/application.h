#pragma once

#include "state/last_resort.h"

#include <QApplication>

namespace turboscope {

/// Hands an exception that leaves an event or a slot, in any thread with an event loop, to the LastResort.
class Application : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        bool handled = true;
        LastResort::guard([&] { handled = QApplication::notify(receiver, event); });
        return handled;
    }
};

} // namespace turboscope
