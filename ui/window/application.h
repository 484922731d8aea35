#pragma once

#include <QApplication>

namespace turboscope {

/// Hands an exception that leaves an event or a slot, in any thread with an event loop, to the LastResort.
class Application : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override;
};

} // namespace turboscope
