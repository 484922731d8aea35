#pragma once

#include "report/report.h"

#include <QDialog>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace turboscope {

using ReportMaker = std::function<std::unique_ptr<Report>(const ReportText&)>;

/// Shows a report as it will look, takes its title, its note and its further parts, and saves or copies it.
class ReportDialog : public QDialog {
    Q_OBJECT
public:
    ReportDialog(ReportMaker make, QWidget* parent);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    [[nodiscard]] std::unique_ptr<Report> report() const;
    QLayout* makePartBoxes(const Report& first);
    void showPreview();
    void fitPreview();
    void save();

    ReportMaker make_;
    QLineEdit* title_;
    QPlainTextEdit* note_;
    QCheckBox* nameHost_;
    QCheckBox* hideTasks_;
    std::map<ReportPart, QCheckBox*> partBoxes_;
    QLabel* preview_;
    QLabel* status_;
    QImage page_;
};

} // namespace turboscope
