#pragma once

#include "report/section.h"

#include <QTextBrowser>

namespace turboscope {

/// Sections to read and copy from, in the current theme.
class SectionView : public QTextBrowser {
    Q_OBJECT
public:
    explicit SectionView(const QString& name, int factColumns = 1);
    void display(Sections sections);

protected:
    bool event(QEvent* event) override;

private:
    void render();

    int factColumns_;
    Sections sections_;
    QString html_;
};

/// What the Machine tab shows.
Sections machineSections(const Machine& machine, const Settings& settings);

} // namespace turboscope
