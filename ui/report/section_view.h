#pragma once

#include "base/document.h"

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

/// For what toHtml() gives, in the current theme.
QString documentStyleSheet();

} // namespace turboscope
