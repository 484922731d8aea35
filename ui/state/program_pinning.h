#pragma once

#include "pinning/program_pin.h"
#include "state/feed.h"
#include "state/program_verdict.h"

#include <QTimer>

namespace turboscope {

/// The window's pin. It holds one program at a time, and never outlasts the window.
class ProgramPinning : public QObject {
    Q_OBJECT
public:
    ProgramPinning(Session& session, LiveFeed& feed);
    ~ProgramPinning() override;

    /// Why that program cannot be pinned now, as a sentence. Empty if it can.
    [[nodiscard]] QString obstacleFor(ProgramId program) const;
    /// Undoes the pin before it. A refusal becomes the notice. `name` is printable.
    void pin(ProgramId program, const std::string& name, const CpuSet& cpus);
    void undo();
    /// Undoes the pin, and refuses any other until resume().
    void pause();
    void resume();

    [[nodiscard]] std::optional<ProgramId> program() const;
    // These two need a pin.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] PinInForce inForce() const;

    /// What went wrong last, or what the user should know.
    [[nodiscard]] const QString& notice() const { return notice_; }
    void dismissNotice();

Q_SIGNALS:
    void changed();

private:
    [[nodiscard]] std::string place() const;
    void check();
    /// Returns what was not put back.
    Strings release();
    void mark(EventKind kind, const std::string& text);
    void tell(const Strings& news);

    Session& session_;
    LiveFeed& feed_;
    std::unique_ptr<ProgramPin> pin_;
    std::string name_;
    PinSide before_;
    bool paused_ = false;
    QString notice_;
    QTimer checkTimer_;
};

} // namespace turboscope
