#pragma once

#include "picture/picture_data.h"
#include "state/live_machine.h"
#include "state/program_verdict.h"

namespace turboscope {

/// What the Monitor says of the time in view. Its widgets and the compact window only draw this.
class MonitorModel {
public:
    MonitorModel(const Feed& feed, const ViewState& view, const LiveMachine* live = nullptr);

    /// Call it whenever the feed has changed, whether or not anything is drawn.
    void followFeed();
    void buildPicture();
    /// Explains the present or the span in view, after buildPicture(). For a long span this takes a while.
    void judge();

    [[nodiscard]] const Timeline& timeline() const { return feed_.timeline(); }
    [[nodiscard]] bool showsPresent() const { return feed_.isLive() && view_.showsPresent(); }
    /// As in a capture, or in the output of a tool that lists them.
    [[nodiscard]] bool hasOnlySettings() const { return !feed_.isLive() && timeline().history.all().empty(); }
    [[nodiscard]] const PictureData& picture() const { return builder_.data(); }
    [[nodiscard]] const Explanation& explanation() const { return explanation_; }
    /// For the present, also with the episodes in view, so that nothing is ruled out that held the clock back in them.
    [[nodiscard]] Explanation fullExplanation() const;
    /// On the machine, or on the program that is misplaced, kept waiting or pinned. Empty until it has been judged.
    [[nodiscard]] const Verdict& verdict() const { return verdict_; }
    /// The figures that were judged: those of the last three seconds, or the means of the span.
    [[nodiscard]] const Column& summary() const { return summary_; }
    /// "4 s marked" or "1 h shown". Empty for the present.
    [[nodiscard]] const QString& period() const { return period_; }
    /// What the lanes and the chip map read out: the moment under the cursor, else the summary. Null where
    /// nothing was sampled.
    [[nodiscard]] const Column* readout() const;
    [[nodiscard]] const std::vector<Incident>& incidents() const;
    [[nodiscard]] const EpisodeLog& episodes() const { return episodes_; }

    /// Those of the last few seconds, or of the span. Null where none were sampled.
    [[nodiscard]] const Programs* programs() const;
    /// Nothing while none is chosen, or several are.
    [[nodiscard]] std::optional<ProgramId> chosenProgram() const;
    [[nodiscard]] std::optional<ProgramId> pinnedProgram() const;
    /// The chosen program, else the pinned one, else the one that does most of the work. Each of these may be null.
    [[nodiscard]] const ProgramExplanation* judgedProgram() const { return program_ ? &*program_ : nullptr; }
    /// The same, if the verdict tells of it.
    [[nodiscard]] const ProgramExplanation* leadingProgram() const { return programLeads_ ? judgedProgram() : nullptr; }
    /// Any program, in the time in view.
    [[nodiscard]] std::optional<ProgramExplanation> explain(ProgramId program) const;

    /// The clock that the explainer judges against: the one that was set, else the one saved for this CPU, else
    /// `missing`.
    [[nodiscard]] double ratedMhz() const { return ratedMhz_; }
    void setRatedClock(double mhz);
    /// Judges all samples anew. The sentences on them may name tasks that the timeline no longer has.
    void forgetEpisodes();

private:
    void followIncidents();
    void judgeProgram();
    void chooseVerdict();

    const Feed& feed_;
    const ViewState& view_;
    const LiveMachine* live_;
    PictureBuilder builder_;
    EpisodeLog episodes_;
    IncidentLog incidents_;
    std::vector<Incident> fileIncidents_;
    int changesSinceIncidents_ = 0;
    SteadyExplanation steady_;
    Explanation explanation_;
    SteadyProgram steadyProgram_;
    std::optional<ProgramExplanation> program_;
    bool programLeads_ = false;
    Verdict verdict_;
    mutable std::optional<ProgramsPtr> programs_; ///< Summed when they are first asked for.
    Column summary_;
    QString period_;
    double ratedMhz_ = missing;
    bool ratedClockWasSet_ = false;
    std::string ratedCpu_; ///< The CPU whose saved clock `ratedMhz_` is, unless one was set.
};

} // namespace turboscope
