#include "knobs/registry.h"

#include "export/capture_writer.h"
#include "helper/node_table.h"
#include "support/test_machines.h"

#include <fstream>
#include <sstream>

namespace turboscope {
namespace {

using DescribeFunction = decltype(KnobDefinition::describe);

template <typename Definition>
constexpr bool compilesWithWrites = requires {
    Definition{"name", "title", std::declval<DescribeFunction>(), writeTunable};
};
template <typename Definition>
constexpr bool compilesWithoutWrites = requires {
    Definition{"name", "title", std::declval<DescribeFunction>()};
};
static_assert(compilesWithWrites<KnobDefinition> && !compilesWithoutWrites<KnobDefinition>);

std::string sourceText(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(TURBOSCOPE_SOURCE_DIR "/" + path).rdbuf();
    return text.str();
}

TEST(KnobRegistry, AKnobMovesEveryLaterOneThatTouchesANodeOfItsOwn) {
    for (const char* model : {"hybrid", "i5-650"}) {
        Demo os(model);
        const Machine machine = detectMachine(os);
        const Settings settings = readSettings(os, machine);
        std::multimap<std::string, std::string> knobsByNode;
        for (const Knob& knob : listKnobs(os, machine, settings)) {
            if (!knob.available()) {
                continue;
            }
            const Change change{knob.name, knob.choices.empty() ? formatFixed(knob.lowest, 0) : knob.choices.back()};
            WritePlan plan{{os, machine, settings}, change, {}, {}};
            findDefinition(knob.name)->planWrites(plan);
            for (const Write& write : plan.writes) {
                knobsByNode.emplace(write.node, knob.name);
                for (auto [each, end] = knobsByNode.equal_range(write.node); each != end; ++each) {
                    EXPECT_TRUE(each->second == knob.name || contains(findDefinition(each->second)->moves, knob.name))
                        << each->second << " and " << knob.name << " share " << write.node;
                }
            }
        }
        EXPECT_FALSE(knobsByNode.empty());
    }
}

TEST(KnobRegistry, TheHelperMayWriteEveryTunable) {
    for (const KnobDefinition& knob : knobDefinitions()) {
        for (const std::string& node : knob.tunable.value_or(Tunable()).nodes) {
            EXPECT_NE(findRule(knob.tunable->platform, node), nullptr) << node;
        }
    }
}

TEST(KnobRegistry, WordsAChangeForAButton) {
    EXPECT_EQ(describeAction(parseChange("idle-limit=C3")), "Allow C3 now");
    EXPECT_EQ(describeAction(parseChange("turbo=on")), "Turn turbo on now");
    EXPECT_EQ(describeAction(parseChange("max-mhz=4800")), "Set highest clock to 4800 MHz now");
}

TEST(KnobRegistry, TheManualListsEveryKnob) {
    const std::string manual = sourceText("docs/privilege.md");
    for (const KnobDefinition& knob : knobDefinitions()) {
        const std::string listed = '`' + knob.name + (knob.perDevice ? ':' : '`');
        EXPECT_TRUE(contains(manual, knob.name.starts_with("sched.") ? "`sched.*`" : listed)) << knob.name;
    }
}

TEST(KnobRegistry, ATunableIsReadCapturedAndWrittenFromItsDefinitionAlone) {
    for (const KnobDefinition& definition : knobDefinitions()) {
        if (!definition.tunable) {
            continue;
        }
        SCOPED_TRACE(definition.name);
        const Tunable& tunable = *definition.tunable;
        Demo os(tunable.platform == Platform::Linux ? "server:1" : "i5-650");
        os.defineWritable(tunable.nodes.front(), "1");
        for (const std::string& node : tunable.alsoCaptured) {
            os.define(node, "captured too");
        }
        const Machine machine = detectMachine(os);
        const Settings settings = readSettings(os, machine);
        EXPECT_EQ(settings.tunables.at(definition.name), tunable.isSwitch ? "on" : "1");

        const std::string capture = writeCapture(os, machine);
        const char* separator = tunable.platform == Platform::Linux ? ":" : ": ";
        EXPECT_TRUE(contains(capture, tunable.nodes.front() + separator + "1\n"));
        for (const std::string& node : tunable.alsoCaptured) {
            EXPECT_TRUE(contains(capture, node + separator + "captured too\n"));
        }

        const Change change{definition.name, tunable.isSwitch ? "off" : "0"};
        WritePlan plan{{os, machine, settings}, change, {}, {}};
        definition.planWrites(plan);
        ASSERT_FALSE(plan.writes.empty());
        EXPECT_EQ(plan.writes.back().node + '=' + plan.writes.back().value.value_or(""), tunable.nodes.front() + "=0");
    }
}

} // namespace
} // namespace turboscope
