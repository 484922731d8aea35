// The least that a QCustomPlot program can be: the peer for start-up time and memory.
#include <qcustomplot.h>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QCustomPlot plot;
    for (int line = 0; line < 8; ++line) {
        QCPGraph* graph = plot.addGraph();
        for (int x = 0; x < 600; ++x) {
            graph->addData(x, line + std::sin(x / 20.0));
        }
    }
    plot.rescaleAxes();
    plot.resize(1280, 720);
    plot.show();
    return QApplication::exec();
}
