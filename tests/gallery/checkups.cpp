#include "gallery/checkups.h"

#include "experiment/checkup/run/checkup_run.h"
#include "report/checkup/checkup_page.h"
#include "report/report.h"
#include "simulator/simulator.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// `watch` sees the check-up as it grows.
Checkup checkDemo(const std::string& demo, const std::string& change = "",
                  const std::function<void(const Checkup&, Part)>& watch = {}) {
    const Session session(choiceForCheckup({.demo = demo}));
    dynamic_cast<Simulator&>(session.os()).setTimeOfDay(galleryTimeS);
    if (!change.empty()) {
        session.control()->set(parseChange(change));
    }
    Checkup checkup = beginCheckup(session, {});
    runCheckup(session, checkup, {.onProgress = [&](const CheckupProgress& progress) {
                   if (watch) {
                       watch(checkup, progress.part);
                   }
               }});
    return checkup;
}

/// A read-only session cannot change a setting, so the efficiency curve is not run.
Checkup checkThisMachine() {
    const Session session({.readOnly = true});
    Checkup checkup = beginCheckup(session, {.sustainS = 20});
    runCheckup(session, checkup, {});
    return checkup;
}

QImage postedPage(const AnyComparison& comparison) {
    return Report(comparison, {}).image();
}

QImage pageOnScreen(const CheckupPage& page, int width) {
    QImage image(width, page.heightFor(width), QImage::Format_RGB32);
    QPainter painter(&image);
    page.paint(painter, image.rect());
    painter.end();
    return image;
}

struct CheckupAlbum {
    const PictureSink& sink;

    void eachTheme(const QString& name, const std::function<QImage()>& draw) const {
        for (const auto& [choice, ending] : {std::pair(ThemeChoice::Dark, "-dark"), {ThemeChoice::Light, "-light"}}) {
            applyTheme(choice);
            sink("checkup-" + name + ending, draw());
        }
    }
    void posted(const QString& name, const AnyComparison& comparison) const {
        eachTheme(name, [&] { return postedPage(comparison); });
    }
    void onScreen(const QString& name, const CheckupPage& page, int width) const {
        eachTheme(QString("%1-%2").arg(name).arg(width), [&] { return pageOnScreen(page, width); });
    }
};

} // namespace

void drawCheckups(const std::string& savedCheckup, const PictureSink& sink) {
    const CheckupAlbum album{sink};
    std::map<Part, Checkup> underWay;
    const Checkup desktop = checkDemo("desktop", "", [&](const Checkup& soFar, Part part) {
        if (!soFar.sustained || soFar.sustained->points.size() < 200) {
            underWay.insert_or_assign(part, soFar);
        }
    });
    const Checkup x3d = checkDemo("x3d");

    album.posted("desktop", compareCheckups({desktop}));
    album.posted("x3d", compareCheckups({x3d}));
    album.posted("laptop", compareCheckups({checkDemo("laptop")}));
    album.posted("server512", compareCheckups({checkDemo("server:512")}));
    for (const Part part : {Part::Ladder, Part::Sustained}) {
        album.onScreen("running-" + qs(partNames.of(part)), CheckupPage(compareCheckups({underWay.at(part)}), part),
                       1340);
    }

    Checkup before = checkDemo("desktop", "power-limit=65");
    Checkup raised = desktop;
    before.label = "before";
    raised.label = "after";
    album.posted("before-and-after", compareCheckups({before, raised}));
    album.posted("two-machines", compareCheckups({desktop, x3d}));
    for (const int width : {CheckupPage::narrowest, 1900}) {
        album.onScreen("desktop", CheckupPage(compareCheckups({desktop})), width);
        album.onScreen("before-and-after", CheckupPage(compareCheckups({before, raised})), width);
    }
    album.posted("this-machine", savedCheckup.empty() ? AnyComparison(compareCheckups({checkThisMachine()}))
                                                      : compareAny(readComparedFiles({savedCheckup})));
}

QImage checkupForManual() {
    applyTheme(ThemeChoice::Dark);
    return pageOnScreen(CheckupPage(compareCheckups({checkDemo("desktop")})), 1100);
}

} // namespace turboscope
