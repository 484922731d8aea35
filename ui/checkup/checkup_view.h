#pragma once

#include "experiment/checkup/output/checkup_text.h"

#include <QScrollArea>

namespace turboscope {

/// The page of a check-up, as wide as suits the window. A part's summary is the tooltip of its tile and its chart.
class CheckupView : public QScrollArea {
    Q_OBJECT
public:
    CheckupView();

    /// `running` is as for CheckupPage.
    void display(const CheckupComparison& comparison, std::optional<Part> running = std::nullopt);
    void clear();
    [[nodiscard]] const CheckupComparison& shown() const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Sheet;

    void fitSheet();

    Sheet* sheet_;
};

} // namespace turboscope
