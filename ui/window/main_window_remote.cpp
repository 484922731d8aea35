#include "state/qt_text.h"
#include "window/link_banner.h"
#include "window/main_window.h"

#include <QBoxLayout>
#include <QInputDialog>
#include <QTabWidget>

// A window on another machine.

namespace turboscope {

MainWindow::MainWindow(const RemoteTarget& target, const WindowOptions& options)
    : options_(options), fileName_(qs(target.host)) {
    auto remote = std::make_unique<RemoteFeed>(target);
    RemoteFeed& link = *remote;
    stored_ = std::move(remote);
    build();
    tabs_->setTabVisible(static_cast<int>(Tab::Experiments), false);
    static_cast<QBoxLayout*>(centralWidget()->layout())->insertWidget(0, new LinkBanner(link));
    connect(&link, &RemoteFeed::linkChanged, this, [this](const QString& text, bool failed) {
        if (failed) {
            Q_EMIT fileRead(text, {});
        }
    });
    link.connectToHost();
}

void MainWindow::askForHost() {
    QString prompt =
        tr("A host as ssh takes it, such as me@build1.\nIt needs turboscope-cli, and a login without a password.");
    for (QString host = remembered("host").toString();;) {
        host = QInputDialog::getText(this, tr("Watch another machine"), prompt, QLineEdit::Normal, host).trimmed();
        if (host.isEmpty()) {
            return;
        }
        try {
            auto* window = new MainWindow(RemoteTarget{host.toStdString(), options_.intervalS.value_or(1)}, options_);
            remember("host", host);
            window->setAttribute(Qt::WA_DeleteOnClose);
            window->show();
            return;
        } catch (const Error& failure) {
            prompt = plainTip(qs(failure.what()));
        }
    }
}

} // namespace turboscope
