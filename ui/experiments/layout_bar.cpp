#include "experiments/layout_bar.h"

#include "state/qt_text.h"
#include "style/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>

namespace turboscope {

LayoutBar::LayoutBar() : eachConfiguration_(new QCheckBox(tr("Each configuration"))) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    rows_ = addChoice(tr("Rows"), "rows");
    columns_ = addChoice(tr("Columns"), "columns");
    baseline_ = addChoice(tr("Baseline"), "baseline");
    row->addWidget(eachConfiguration_);
    eachConfiguration_->setObjectName("eachConfiguration");
    eachConfiguration_->setToolTip(tr("List every configuration with all its figures."));
    const auto factorIn = [](const QComboBox* box) { return box->currentData().toString().toStdString(); };
    connect(rows_, &QComboBox::activated, this, [this, factorIn] {
        options_.rows = {factorIn(rows_)};
        options_.columns = factorIn(columns_) == factorIn(rows_) ? "" : factorIn(columns_);
        Q_EMIT chosen(options_);
    });
    connect(columns_, &QComboBox::activated, this, [this, factorIn] {
        options_.columns = factorIn(columns_);
        std::erase(options_.rows, options_.columns);
        Q_EMIT chosen(options_);
    });
    connect(baseline_, &QComboBox::activated, this, [this](int index) {
        options_.baseline = baselines_.at(index);
        Q_EMIT chosen(options_);
    });
    connect(eachConfiguration_, &QCheckBox::clicked, this, [this](bool checked) {
        options_.eachConfiguration = checked;
        Q_EMIT chosen(options_);
    });
}

QComboBox* LayoutBar::addChoice(const QString& title, const char* name) {
    auto* box = new QComboBox;
    nameWidget(*box, name, title);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    layout()->addWidget(titles_[box] = makeLabel(title, "muted"));
    layout()->addWidget(box);
    return box;
}

void LayoutBar::showChoice(QComboBox& box, bool shown) {
    box.setVisible(shown);
    titles_.at(&box)->setVisible(shown);
}

void LayoutBar::addBaseline(const std::string& text, const Strings& names, bool current) {
    const QString whole = qs(printable(text));
    baseline_->addItem(fontMetrics().elidedText(whole, Qt::ElideMiddle, 22 * fontMetrics().averageCharWidth()));
    baseline_->setItemData(baseline_->count() - 1, plainTip(whole), Qt::ToolTipRole);
    baselines_.push_back(names);
    if (current) {
        baseline_->setCurrentIndex(baseline_->count() - 1);
    }
}

void LayoutBar::offer(const AnyComparison& comparison) {
    baseline_->clear();
    baselines_.clear();
    if (const auto* sets = std::get_if<Comparison>(&comparison)) {
        offerSets(*sets);
    } else if (const auto* recordings = std::get_if<RecordingComparison>(&comparison)) {
        offerRecordings(*recordings);
    }
    setVisible(!baselines_.empty());
}

void LayoutBar::offerSets(const Comparison& comparison) {
    constexpr std::size_t mostOffered = 64;
    options_ = comparison.options;
    rows_->clear();
    columns_->clear();
    const auto nameOf = [&](const BaselineKey& key) {
        return comparison.dimensions[key.dimension].name + '=' +
               comparison.dimensions[key.dimension].values[*key.level];
    };
    const auto add = [&](const std::string& text, const std::vector<BaselineKey>& keys) {
        Strings names;
        std::ranges::transform(keys, std::back_inserter(names), nameOf);
        addBaseline(text, names,
                    std::is_permutation(keys.begin(), keys.end(), comparison.baselineKeys.begin(),
                                        comparison.baselineKeys.end()));
    };
    addBaseline(tr("Automatic").toStdString(), {}, true);
    for (std::size_t index = 0; index < comparison.dimensions.size(); ++index) {
        const Dimension& dimension = comparison.dimensions[index];
        const QString title = fontMetrics().elidedText(qs(printable(dimension.title)), Qt::ElideRight,
                                                       18 * fontMetrics().averageCharWidth());
        rows_->addItem(title, qs(dimension.name));
        columns_->addItem(title, qs(dimension.name));
        for (std::size_t level = 0; level < std::min(dimension.levels.size(), mostOffered); ++level) {
            add(dimension.levels[level], {{index, level}});
        }
    }
    for (std::size_t i = 0; comparison.columnDimension && i < std::min(comparison.sets.size(), mostOffered); ++i) {
        const ComparedSet& set = comparison.sets[i];
        add(comparison.nameIn(set, comparison.shownDimensions()), baselineKeysOf(set));
    }
    rows_->setCurrentIndex(static_cast<int>(comparison.rowDimensions.front()));
    columns_->setCurrentIndex(static_cast<int>(comparison.columnDimension.value_or(0)));
    showChoice(*rows_, comparison.columnDimension.has_value());
    showChoice(*columns_, comparison.columnDimension.has_value());
    showChoice(*baseline_, comparison.sets.size() > 1);
    eachConfiguration_->setChecked(options_.eachConfiguration);
    eachConfiguration_->setVisible(!comparison.machines.empty());
}

void LayoutBar::offerRecordings(const RecordingComparison& comparison) {
    options_ = {};
    for (const ComparedRecording& recording : comparison.recordings) {
        addBaseline(recording.name, {recording.name}, baselines_.size() == comparison.baseline);
    }
    showChoice(*rows_, false);
    showChoice(*columns_, false);
    showChoice(*baseline_, true);
    eachConfiguration_->hide();
}

} // namespace turboscope
