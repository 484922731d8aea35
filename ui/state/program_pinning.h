#pragma once

#include "explain/verdict.h"
#include "pinning/pin_effect.h"
#include "pinning/program_pin.h"
#include "state/feed.h"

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
    // These need a pin.
    [[nodiscard]] std::string name() const;
    /// "P cores", "the die with V-Cache" or "CPUs 2-3".
    [[nodiscard]] std::string place() const;
    [[nodiscard]] const CpuSet& cpus() const { return pin_->cpus(); }
    /// The seconds before the pin beside the latest ones under it.
    [[nodiscard]] PinEffect effect() const;
    /// What is pinned, and its clock under the pin and before it.
    [[nodiscard]] Verdict verdict() const;

    /// What went wrong last, or what the user should know.
    [[nodiscard]] const QString& notice() const { return notice_; }
    void dismissNotice();

Q_SIGNALS:
    void changed();

private:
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
