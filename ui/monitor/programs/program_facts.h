#pragma once

#include <QWidget>

namespace turboscope {

/// A title over a few sentences. Its size never changes with its text, so nothing else moves.
class ProgramFacts : public QWidget {
    Q_OBJECT
public:
    ProgramFacts();
    /// The first of the titles that fits is shown, and as many of the sentences as do. The tooltip has them all.
    void display(const QStringList& titles, const QStringList& sentences);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QStringList titles_;
    QStringList sentences_;
};

} // namespace turboscope
