#include "checkup/checkup_tab.h"

#include "checkup/checkup_view.h"
#include "checkup/progress_banner.h"
#include "checkup/start_screen.h"
#include "files/input_files.h"
#include "machine/model_key.h"
#include "state/checkup_job.h"
#include "state/qt_text.h"
#include "style/dialogs.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QMenu>
#include <QPushButton>

namespace turboscope {
namespace {

ComparedFiles readCheckupFiles(const Strings& paths) {
    ComparedFiles files = readComparedFiles(paths);
    for (const ComparedFile& file : files) {
        if (file.checkup() == nullptr) {
            throw Error("the file {} holds no check-up", quote(file.path));
        }
    }
    return files;
}

CheckupComparison comparisonOfCheckups(const ComparedFiles& files, const CompareOptions& options) {
    return std::get<CheckupComparison>(compareAny(files, options));
}

} // namespace

CheckupTab::CheckupTab(LiveMachine& live, std::function<double()> typedRatedMhz)
    : live_(&live), job_(new CheckupJob(live)), typedRatedMhz_(std::move(typedRatedMhz)),
      startScreen_(new StartScreen(live, *job_)), banner_(new ProgressBanner(*job_)) {
    layOut();
    followJob();
    connect(startScreen_, &StartScreen::startRequested, this, &CheckupTab::start);
    connect(&saved_, &SavedCheckups::listed, this, &CheckupTab::showNewestOnce);
}

CheckupTab::CheckupTab(const QString& whyNot) : startScreen_(new StartScreen(whyNot)) {
    layOut();
}

void CheckupTab::layOut() {
    view_ = new CheckupView;
    failure_ = makeLabel({}, "warning", true);
    failure_->setObjectName("checkupFailure");
    failure_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    failure_->setContentsMargins(14, 4, 12, 4);
    bannerRow_ = new QWidget;
    QBoxLayout* bannerLayout = makeRow(bannerRow_, {}, {.margins = {12, 2, 12, 2}});
    if (banner_ != nullptr) {
        bannerLayout->addWidget(banner_);
    }
    buttonRow_ = makeButtonRow();
    makeColumn(this, {buttonRow_, bannerRow_, failure_, {startScreen_, 1}, {view_, 1}}, {.spacing = 0});
    showFailure({});
    showStage(Stage::Start);
    connect(&saved_, &SavedCheckups::listed, this, [this] { showStage(stage_); });
    connect(&saved_, &SavedCheckups::failed, this,
            [this](const QString& cause) { showFailure(sentence(cause.toStdString()) + '.'); });
}

QWidget* CheckupTab::makeButtonRow() {
    const auto button = [this](const QString& text, const char* name, const QString& tip, const auto& action) {
        QPushButton* made = makeButton(text, name, tip);
        connect(made, &QPushButton::clicked, this, action);
        return made;
    };
    savedButton_ = makeSavedButton();
    back_ = button(tr("Back to the page"), "backToCheckup", {}, [this] { showStage(Stage::Page); });
    label_ = button(tr("Label…"), "labelCheckup", tr("Name this check-up, such as \"after new paste\"."),
                    [this] { askForLabel(); });
    auto* copyPicture = button(tr("Copy as picture"), "copyCheckupImage", tr("For a chat or a forum."), [this] {
        QApplication::clipboard()->setImage(reportMaker()({})->image());
        Q_EMIT message(tr("Copied the picture."));
    });
    auto* copyText = button(tr("Copy as Markdown"), "copyCheckupMarkdown", tr("For an issue tracker."), [this] {
        QApplication::clipboard()->setText(qs(reportMaker()({})->markdown()));
        Q_EMIT message(tr("Copied the Markdown."));
    });
    auto* save = button(tr("Save…"), "saveCheckupPage", tr("Save the page as PNG, PDF, HTML or Markdown (F9)."),
                        [this] { (new ReportDialog(reportMaker(), this))->show(); });
    pageButtons_ = new QWidget;
    QBoxLayout* onPage =
        makeRow(pageButtons_, {makeCompareButton(), label_, spareRoom, copyPicture, copyText, save}, {.spacing = 5});
    if (live_ != nullptr) {
        auto* again =
            button(tr("Run again"), "runCheckupAgain", tr("Check this machine now (F5)."), [this] { start(); });
        makePrimary(*again);
        onPage->addSpacing(12);
        onPage->addWidget(button(tr("Options"), "checkupOptions", tr("Choose what the next check-up measures."),
                                 [this] { showStage(Stage::Start); }));
        onPage->addWidget(again);
    }
    auto* row = new QWidget;
    makeRow(row, {savedButton_, back_, {pageButtons_, 1000}, spareRoom}, {.margins = {12, 4, 12, 4}, .spacing = 5});
    return row;
}

QPushButton* CheckupTab::makeSavedButton() {
    auto* button = makeButton({}, "savedCheckups", tr("Show an earlier check-up. The newest is first."));
    auto* menu = new QMenu(button);
    button->setMenu(menu);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        saved_.addTo(*menu, stage_ == Stage::Page ? mapped(files_, &ComparedFile::path) : Strings(), "",
                     [this](const std::string& path) { open({path}); });
    });
    return button;
}

QPushButton* CheckupTab::makeCompareButton() {
    auto* button = makeButton(tr("Compare with"), "compareCheckup",
                              tr("Put another check-up beside this one: an earlier one, or a friend's file."));
    auto* menu = new QMenu(button);
    button->setMenu(menu);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        saved_.addTo(*menu, mapped(files_, &ComparedFile::path), files_.at(chosenIndex_).path,
                     [this](const std::string& path) { compareWith(path); });
        menu->addSeparator();
        menu->addAction(tr("A &file…"), this, [this] {
            if (const std::string path = askWhatToOpen(this, tr("Compare with a check-up"), {}); !path.empty()) {
                compareWith(path);
            }
        });
        if (files_.size() > 1) {
            menu->addAction(tr("&Nothing"), this, [this] { display({files_.at(chosenIndex_)}); });
        }
    });
    return button;
}

bool CheckupTab::running() const {
    return job_ != nullptr && job_->running();
}

void CheckupTab::chooseSustain(double seconds) {
    startScreen_->chooseSustain(seconds);
}

void CheckupTab::start() {
    if (running()) {
        return;
    }
    awaitsNewest_ = false;
    reading_.cancel();
    showFailure({});
    if (!job_->obstacle().isEmpty()) {
        showStage(Stage::Start);
        return;
    }
    CheckupRequest request = startScreen_->request();
    request.ratedMhz = typedRatedMhz_();
    drawnPart_.reset();
    view_->clear();
    showStage(Stage::Running);
    job_->start(request, startScreen_->unlocksFirst());
    banner_->showWaiting(live_->experiment.progressText());
}

void CheckupTab::followJob() {
    connect(job_, &CheckupJob::progressed, this, &CheckupTab::showRunSoFar);
    connect(job_, &CheckupJob::finished, this, &CheckupTab::showEndOfRun);
    connect(&live_->experiment, &ExperimentRun::finished, this, [this] {
        if (isVisible()) {
            saved_.reload();
        }
    });
    connect(&live_->experiment, &ExperimentRun::noted, this, [this](const QString& note) {
        if (running()) {
            Q_EMIT message(note);
        }
    });
}

void CheckupTab::showRunSoFar() {
    const CheckupProgress& progress = job_->progress();
    // Only the sustained load has more to show within its part, and drawing the page takes a core's time.
    const bool grows = progress.part == Part::Sustained && !known(progress.heatInS);
    if (std::exchange(drawnPart_, progress.part) != progress.part || grows) {
        CheckupComparison soFar = comparisonOfCheckups({comparedFileOf(job_->checkup())}, {});
        soFar.headline =
            job_->hasMeasured() ? soFar.sides.front().verdict.headline : "Each part gets its verdict as it ends.";
        view_->display(soFar, progress.part);
    }
}

void CheckupTab::showEndOfRun(const QString& failure) {
    if (job_->hasMeasured() || job_->checkup().finished) {
        ComparedFile file = comparedFileOf(job_->checkup());
        file.path = job_->savedTo();
        display({std::move(file)});
    } else {
        if (!files_.empty()) {
            view_->display(comparisonOfCheckups(files_, options_));
        }
        showStage(Stage::Start);
    }
    showFailure(failure);
}

void CheckupTab::showNewestOnce() {
    const std::string path = saved_.newestPathOf(*live_->feed.timeline().machine);
    if (std::exchange(awaitsNewest_, false) && !path.empty()) {
        open({path});
    }
}

void CheckupTab::display(ComparedFiles files, const CompareOptions& options) {
    view_->display(comparisonOfCheckups(files, options));
    for (const ComparedFile& file : files) {
        protectInput(file.path);
    }
    files_ = std::move(files);
    chosenIndex_ = files_.size() - 1;
    options_ = options;
    awaitsNewest_ = false;
    showFailure({});
    showStage(Stage::Page);
}

void CheckupTab::keepTo(ComparedFiles files, const CompareOptions& options) {
    keepsToFiles_ = true;
    display(std::move(files), options);
}

void CheckupTab::read(const std::function<ComparedFiles()>& work, const std::function<void(ComparedFiles)>& done) {
    const auto showCause = [this](const QString& cause) { showFailure(sentence(cause.toStdString()) + '.'); };
    awaitsNewest_ = false;
    reading_.run(
        work,
        [done, showCause](ComparedFiles files) {
            try {
                done(std::move(files));
            } catch (const Error& failure) {
                showCause(failure.what());
            }
        },
        showCause);
}

void CheckupTab::open(const Strings& paths) {
    if (!running()) {
        read([paths] { return readCheckupFiles(paths); }, [this](ComparedFiles files) { display(std::move(files)); });
    }
}

void CheckupTab::compareWith(const std::string& path) {
    read([path] { return readCheckupFiles({path}); },
         [this, chosen = files_.at(chosenIndex_)](ComparedFiles files) {
             // Of one machine, the earlier is the baseline, so that the page reads as before and after.
             const Checkup& other = *files.front().checkup();
             const bool otherFirst = sameMachine(*other.machine, *chosen.checkup()->machine) &&
                                     other.startedS <= chosen.checkup()->startedS;
             files.insert(otherFirst ? files.end() : files.begin(), chosen);
             display(std::move(files));
             chosenIndex_ = otherFirst ? 1 : 0;
         });
}

void CheckupTab::askForLabel() {
    const std::string path = files_.front().path;
    const std::string note = files_.front().checkup()->note;
    bool accepted = false;
    const QString label =
        QInputDialog::getText(this, tr("Label the check-up"), tr("Its name on the page and in lists:"),
                              QLineEdit::Normal, qs(files_.front().checkup()->label), &accepted);
    if (!accepted) {
        return;
    }
    read(
        [path, note, text = label.trimmed().toStdString()] {
            relabelResult(path, text, note);
            return readCheckupFiles({path});
        },
        [this](ComparedFiles files) {
            display(std::move(files));
            saved_.reload();
        });
}

ReportMaker CheckupTab::reportMaker() const {
    if (stage_ != Stage::Page) {
        return {};
    }
    return [files = files_, options = options_](const ReportText& text) {
        return std::make_unique<Report>(compareAny(files, options), text);
    };
}

void CheckupTab::showStage(Stage stage) {
    const bool changed = std::exchange(stage_, stage) != stage;
    const std::size_t savedCount = saved_.all().size();
    savedButton_->setText(tr("Saved (%1)").arg(savedCount));
    savedButton_->setVisible(savedCount > 0 && !keepsToFiles_);
    back_->setVisible(stage == Stage::Start && !files_.empty());
    label_->setEnabled(files_.size() == 1 && !files_.front().path.empty());
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    startScreen_->setVisible(stage == Stage::Start);
    view_->setVisible(stage != Stage::Start);
    if (changed && hadFocus && stage != Stage::Start) {
        view_->setFocus(); // So that the keys scroll the page.
    }
    pageButtons_->setVisible(stage == Stage::Page);
    bannerRow_->setVisible(stage == Stage::Running);
    buttonRow_->setVisible(stage != Stage::Running && (savedCount > 0 || !files_.empty()));
}

void CheckupTab::showFailure(const QString& text) {
    failure_->setText(qs(printable(text.toStdString())));
    failure_->setVisible(!text.isEmpty());
}

void CheckupTab::showEvent(QShowEvent* /*event*/) {
    // Reading them would disturb a measurement.
    if (live_ == nullptr || !live_->experiment.running()) {
        saved_.reload();
    }
}

} // namespace turboscope
