#pragma once

#include "explain/verdict.h"
#include "machine/devices/devices.h"
#include "monitor/views/monitor_view.h"

class QPushButton;

namespace turboscope {

class VerdictLine;

/// One sentence on the time in view, with the one action that suits it. During an experiment, that one's progress.
class VerdictBar : public QWidget {
    Q_OBJECT
public:
    explicit VerdictBar(const ViewContext& context);

    void display();
    [[nodiscard]] QPushButton& whyButton() const { return *why_; }

Q_SIGNALS:
    void changeTried();
    void deviceChosen(const turboscope::DeviceGate& gate);
    void idleSearchRequested();
    void pinTried();
    void presetRequested(const QString& preset);
    void oneCoreLoadRequested();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Action {
        QString text;
        QString tip;
        std::function<void()> take;
    };

    [[nodiscard]] Action suitableAction(const Finding& first);
    [[nodiscard]] Action actionOn(const ProgramExplanation& program);
    [[nodiscard]] Action actionOnDevice(const Finding& finding);

    ViewContext context_;
    Verdict verdict_;
    double experimentEndS_ = missing; ///< The time of the last experiment's last sample.
    Action action_;
    VerdictLine* line_;
    QPushButton* act_;
    QPushButton* undoPin_;
    QPushButton* backToLive_;
    QPushButton* why_;
};

} // namespace turboscope
