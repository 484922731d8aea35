#include "simulator/programs.h"

#include "simulator/noise.h"

#include <array>

namespace turboscope {
namespace {

struct ProgramCatalogue {
    using enum CpuPool;

    // clang-format off
    //                                           pool       share reach stay duty        chance
    SimulatedProgram compositor{"kwin_wayland", {{FastCores, 0,    1,    3,  0.01, 0.04},
                                                 {FastCores, 0.25, 1,    1,  0.05, 0.30, 0.25}}};
    SimulatedProgram sound{"pipewire",          {{SlowCores, 0,    1,    7,  0.01, 0.03}}};
    SimulatedProgram indexer{"baloo_file",      {{AllCores,  0.25, 1,    1,  0.05, 0.40, 0.16}}};
    SimulatedProgram browser{"firefox",         {{FastCores, 0.25, 1,    1,  0.05, 0.40, 0.4},
                                                 {SlowCores, 0.25, 1,    2,  0.04, 0.18, 0.3}}};
    SimulatedProgram game{"game",               {{FastCores, 0.25, 0.25, 9,  0.90, 1},
                                                 {SlowCores, 0.25, 1,    2,  0.04, 0.15, 0.7}}, 1.05};
    SimulatedProgram build{"cc1plus",           {{AllCpus,   1,    1,    60, 0.95, 1}}, 1, true};
    SimulatedProgram render{"blender",          {{FastCores, 0.12, 0.25, 45, 0.98, 1},
                                                 {SlowCores, 0.5,  1,    70, 0.98, 1}}, 1.3};
    // clang-format on
};

const ProgramCatalogue& catalogue() {
    static const ProgramCatalogue programs;
    return programs;
}

/// The day after the story is cut into acts, each of which is drawn by itself.
constexpr std::int64_t actS = 120;
constexpr std::int64_t firstDrawnAct = 2;

std::vector<ProgramRun> runsOfStory(Story story) {
    const ProgramCatalogue& all = catalogue();
    switch (story) {
    case Story::Render:
        return {{&all.browser, 0, 15},   {&all.game, 18, 40},    {&all.build, 50, 86},
                {&all.browser, 88, 150}, {&all.render, 96, 230}, {&all.browser, 205, 235}};
    case Story::Game:
        return {{&all.browser, 0, 15},  {&all.render, 16, 40}, {&all.build, 50, 82},
                {&all.browser, 84, 96}, {&all.game, 96, 230},  {&all.browser, 205, 235}};
    case Story::LongBuild: return {{&all.browser, 5, 40}, {&all.build, 45, 170}, {&all.browser, 185, 235}};
    case Story::Quiet: break;
    }
    return {};
}

/// Perhaps some browsing, and perhaps one heavy program.
std::vector<ProgramRun> runsOfAct(Story story, std::int64_t act) {
    const ProgramCatalogue& all = catalogue();
    const std::array heavy{&all.build, &all.build, &all.game, &all.render};
    const Noise ofAct = Noise(0xDA1).of(story).of(act);
    std::vector<ProgramRun> runs;
    for (const SimulatedProgram* program : {&all.browser, heavy.at(ofAct.below(heavy.size()))}) {
        const Noise noise = ofAct.of(program == &all.browser);
        const auto lengthS = static_cast<std::int64_t>(noise.of(0).between(12, 85));
        const auto fromS = act * actS + static_cast<std::int64_t>(noise.of(1).below(actS - lengthS));
        if (noise.share() < 0.6) {
            runs.push_back({program, fromS, fromS + lengthS});
        }
    }
    return runs;
}

} // namespace

std::vector<ProgramRun> programsAt(Story story, std::int64_t second) {
    constexpr std::int64_t forEver = INT64_MAX;
    constexpr std::uint64_t idsPerAct = 16;
    const ProgramCatalogue& all = catalogue();
    std::vector<ProgramRun> running{
        {&all.compositor, 0, forEver, 0}, {&all.sound, 0, forEver, 1}, {&all.indexer, 0, forEver, 2}};
    const std::int64_t act = second / actS;
    const bool drawn = act >= firstDrawnAct && story != Story::Quiet;
    std::uint64_t id = idsPerAct * (drawn ? act : 1);
    for (ProgramRun run : drawn ? runsOfAct(story, act) : runsOfStory(story)) {
        run.id = id++;
        if (run.fromS <= second && second < run.toS) {
            running.push_back(run);
        }
    }
    return running;
}

} // namespace turboscope
