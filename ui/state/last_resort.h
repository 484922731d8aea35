#pragma once

#include <QObject>

#include <exception>

namespace turboscope {

/// Catches what nothing else has caught, in any thread, so that the window and its changes of settings live on.
class LastResort : public QObject {
    Q_OBJECT
public:
    static LastResort& instance() {
        static LastResort only;
        return only;
    }

    template <typename Action>
    static void guard(Action action) {
        try {
            action();
        } catch (const std::exception& failure) {
            Q_EMIT instance().caught(QString::fromUtf8(failure.what()));
        } catch (...) {
            Q_EMIT instance().caught(tr("an unknown error has occurred"));
        }
    }

Q_SIGNALS:
    /// Sent from the thread that failed.
    void caught(const QString& failure);
};

} // namespace turboscope
