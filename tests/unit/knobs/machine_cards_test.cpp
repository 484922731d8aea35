#include "knobs/machine_cards.h"
#include "support/test_machines.h"

namespace turboscope {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

/// Each fact as "name: value", and each row of a table.
Strings cardLines(Os& os) {
    const Machine machine = detectMachine(os);
    Strings lines;
    for (const Section& card : machineCards(machine, readSettings(os, machine))) {
        append(lines, mapped(card.facts, [](const auto& fact) { return fact.first + ": " + fact.second; }));
        append(lines, mapped(card.table.rows, [](const Strings& row) { return join(row, ", "); }));
    }
    return lines;
}

TEST(MachineCards, GiveCachesLimitsAndSettingsInPlainWords) {
    Rig<Demo> rig("desktop");
    EXPECT_THAT(cardLines(rig.os),
                IsSupersetOf({"P cores: 8, with 16 threads (CPUs 0-15)", "Sharing an L2: cores E 8-11\ncores E 12-15",
                              "L3: 30 MiB, for all cores", "Favoured: cores P 2-3", "1-2 P cores, 5.40 GHz, 20 steps",
                              "Groups: p-cores: CPUs 0-15\ne-cores: CPUs 16-23", "Long-term limit: 125 W",
                              "Short-term limit: 253 W", "Throttles at: 100 °C", "Highest clock: not capped",
                              "Energy preference: balance performance"}));
    EXPECT_THAT(cardLines(rig.os), Not(Contains(HasSubstr("-mhz"))));

    rig.os.write(policyNode(16, "scaling_max_freq"), "1200000");
    rig.set("idle-limit=C1E");
    EXPECT_THAT(cardLines(rig.os),
                IsSupersetOf({"Highest clock: not capped on cores P 0-7 and E 9-15\ncapped at 1.20 GHz on core E 8"}));
    EXPECT_THAT(cardLines(rig.os), Contains(HasSubstr("C6, barred")));
}

TEST(MachineCards, BlameTheFirmwareOnlyForALimitAboveTheDeepestState) {
    const auto reach = [](int model, int limit) {
        const Sections cards = machineCards({.identity = {Vendor::Intel, 6, model}, .packageLimit = {{limit}}}, {});
        return findBy(cards, &Section::heading, "Sleep states")->facts.at(0).second;
    };
    EXPECT_EQ(reach(0x97, 2), "PC2, by the firmware's limit; it has PC10");
    EXPECT_EQ(reach(0x97, 0), "no state, by the firmware's limit");
    EXPECT_EQ(reach(0x55, 6), "PC6, its deepest state");
}

TEST(MachineCards, SayInOneLineWhatIsMissing) {
    const Sections cards = machineCards({.virtualMachine = true}, {});
    EXPECT_EQ(findBy(cards, &Section::heading, "Power and heat limits")->smallPrint,
              "A virtual machine cannot see the power limits or the throttle point.");
}

} // namespace
} // namespace turboscope
