#pragma once

#include "report/report.h"

#include <QDialog>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace turboscope {

using ReportMaker = std::function<std::unique_ptr<Report>(const ReportText&)>;

/// Shows a report as it will look, takes its title and note, and saves or copies it.
class ReportDialog : public QDialog {
    Q_OBJECT
public:
    ReportDialog(ReportMaker make, QWidget* parent);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    [[nodiscard]] std::unique_ptr<Report> report() const;
    void showPreview();
    void fitPreview();
    void save();

    ReportMaker make_;
    QLineEdit* title_;
    QPlainTextEdit* note_;
    QCheckBox* nameHost_;
    QCheckBox* hideTasks_;
    QLabel* preview_;
    QLabel* status_;
    QImage page_;
};

} // namespace turboscope
