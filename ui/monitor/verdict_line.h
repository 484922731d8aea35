#pragma once

#include <QWidget>

namespace turboscope {

/// A sentence with a bold lead, in at most two lines. Its size never changes with its text, so nothing else moves.
class VerdictLine : public QWidget {
    Q_OBJECT
public:
    explicit VerdictLine(const char* objectName);

    void setSentence(const QString& lead, const QString& rest);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString lead_;
    QString rest_;
};

} // namespace turboscope
