#include "window/application.h"

#include "state/last_resort.h"

namespace turboscope {

bool Application::notify(QObject* receiver, QEvent* event) {
    bool handled = true;
    LastResort::guard([&] { handled = QApplication::notify(receiver, event); });
    return handled;
}

} // namespace turboscope
