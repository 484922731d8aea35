#include "monitor/programs/program_table.h"
#include "state/program_rows.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

using testing::ElementsAre;

ProgramUse programUsing(int pid, const std::string& name, double runS) {
    return {.id = {pid, 1},
            .name = name,
            .threads = 1,
            .all = {.runS = runS, .cpus = {{0, static_cast<float>(runS), 3000}}}};
}

Programs secondOf(std::vector<ProgramUse> programs) {
    Programs second{.durationS = 1, .busyS = 10, .programs = std::move(programs)};
    rankPrograms(second, everyProgram);
    return second;
}

Strings labelsOf(const ProgramRows& rows) {
    return mapped(rows, &ProgramRow::label);
}

TEST(ProgramRowList, ThreeOfANameShareARowAndOtherHasAllTheRest) {
    const Programs programs =
        secondOf({programUsing(1, "game", 2), programUsing(2, "cc1plus", 1), programUsing(3, "cc1plus", 1),
                  programUsing(4, "cc1plus", 1), programUsing(5, "sh", 0.2), programUsing(6, "sh", 0.1)});
    EXPECT_THAT(labelsOf(foldedRows(programs)), ElementsAre("cc1plus ×3", "game", "sh", "sh"));
    EXPECT_THAT(labelsOf(foldedRows(programs, std::array{ProgramId{2, 1}})), testing::SizeIs(6));
    const ProgramRows shown = withOther(foldedRows(programs), programs, 2, std::array{ProgramId{6, 1}});
    EXPECT_THAT(programRowsTable(shown, {}, ProgramDetail::Figures).rows,
                ElementsAre(Strings{"cc1plus ×3", "300%", "3.00"}, Strings{"sh", "10%", "3.00"},
                            Strings{"all the rest", "690%", ""}));
}

TEST(ProgramRowList, ARowRisesOnlyWhenItClearlyLeadsAndNeverUnderThePointer) {
    const auto rowsWith = [](double secondS) {
        return foldedRows(secondOf({programUsing(1, "first", 1), programUsing(2, "second", secondS)}));
    };
    const ProgramRows before = rowsWith(0.9);
    EXPECT_THAT(labelsOf(inSteadyOrder(rowsWith(1.1), before)), ElementsAre("first", "second"));
    EXPECT_THAT(labelsOf(inSteadyOrder(rowsWith(1.5), before)), ElementsAre("second", "first"));
    const ProgramRows held =
        inSameOrder(foldedRows(secondOf({programUsing(3, "new", 5), programUsing(2, "second", 2)})), before);
    EXPECT_THAT(labelsOf(held), ElementsAre("first", "second", "new"));
    EXPECT_FALSE(known(held.front().cpuPct));
}

TEST(ProgramRowList, AShareFromFewLooksSaysSo) {
    Programs programs = secondOf({programUsing(1, "sure", 1), programUsing(2, "unsure", 0.5)});
    programs.programs.back().all.guessedS2 = 0.25;
    const std::vector<CoreGroup> groups{{"p-cores", "P cores", "P cores", {0}}, {"e-cores", "E cores", "E cores", {1}}};
    const Table table = programRowsTable(rowsOfProcesses(programs), groups, ProgramDetail::Shares);
    EXPECT_THAT(table.rows, ElementsAre(Strings{"sure", "100%", "3.00", "100%", "0%"},
                                        Strings{"unsure", "50%", "3.00", "~100%", "~0%"}));
    EXPECT_EQ(describeWhereItRan(programs.programs.back().all, groups), "roughly 100% on P cores");
}

} // namespace
} // namespace turboscope
