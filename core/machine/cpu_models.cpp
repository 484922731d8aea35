#include "machine/cpu_models.h"

#include "machine/registers.h"

#include <fmt/format.h>

namespace turboscope {

const CpuModel* findModel(const CpuIdentity& identity) {
    using enum BusCoding;
    using enum LadderLayout;
    using Reasons = ReasonLayout;
    // After turbostat, Linux's intel-family.h and Intel's edk2 headers.
    // clang-format off
    static const std::vector<CpuModel> models{
        {"Core 2",            {0x0F, 0x16, 0x17, 0x1D},             FrontSideBus, NoTurbo,    Reasons::None,        {},        {}},
        {"Bonnell Atom",      {0x1C, 0x26, 0x36},                   FrontSideBus, NoTurbo,    Reasons::None,        {},        {}},
        {"Nehalem",           {0x1A, 0x1E, 0x1F},                   Mhz133,       Plain,      Reasons::None,        {3, 6},    {3, 6, 7}},
        {"Westmere",          {0x25, 0x2C},                         Mhz133,       Plain,      Reasons::None,        {3, 6},    {3, 6, 7}},
        {"Nehalem EX",        {0x2E, 0x2F},                         Mhz133,       Unreadable, Reasons::None,        {3, 6},    {3, 6, 7}},
        {"Sandy, Ivy Bridge", {0x2A, 0x2D, 0x3A},                   Mhz100,       Plain,      Reasons::None,        {3, 6, 7}, {2, 3, 6, 7}},
        {"Ivy Bridge Xeon",   {0x3E},                               Mhz100,       Extended,   Reasons::None,        {3, 6, 7}, {2, 3, 6, 7}},
        {"Haswell",           {0x3C, 0x46},                         Mhz100,       Plain,      Reasons::Haswell,     {3, 6, 7}, {2, 3, 6, 7}},
        {"Haswell ULT",       {0x45},                               Mhz100,       Plain,      Reasons::Haswell,     {3, 6, 7}, {2, 3, 6, 7, 8, 9, 10}},
        {"Haswell Xeon",      {0x3F},                               Mhz100,       Extended,   Reasons::HaswellXeon, {3, 6, 7}, {2, 3, 6, 7}},
        {"Broadwell",         {0x3D},                               Mhz100,       Plain,      Reasons::None,        {3, 6, 7}, {2, 3, 6, 7, 8, 9, 10}},
        {"Broadwell G",       {0x47},                               Mhz100,       Plain,      Reasons::None,        {3, 6, 7}, {2, 3, 6, 7}},
        {"Broadwell Xeon",    {0x4F, 0x56},                         Mhz100,       Extended,   Reasons::HaswellXeon, {3, 6},    {2, 3, 6}},
        {"Skylake to Comet",  {0x4E, 0x5E, 0x8E, 0x9E, 0xA6},       Mhz100,       Plain,      Reasons::Skylake,     {3, 6, 7}, {2, 3, 6, 7, 8, 9, 10}},
        {"Comet Lake S",      {0xA5},                               Mhz100,       Grouped,    Reasons::Skylake,     {3, 6, 7}, {2, 3, 6, 7, 8, 9, 10}},
        {"Cannon to Rocket",  {0x66, 0x7D, 0x7E, 0x8C, 0x8D, 0xA7}, Mhz100,       Plain,      Reasons::Skylake,     {1, 6, 7}, {2, 3, 6, 7, 8, 9, 10}},
        {"Alder, Raptor",     {0x97, 0x9A, 0xB7, 0xBA, 0xBF},       Mhz100,       Hybrid,     Reasons::Skylake,     {1, 6, 7}, {2, 3, 6, 8, 10}, 78.741},
        {"Alder Lake N",      {0xBE},                               Mhz100,       Grouped,    Reasons::Skylake,     {1, 6, 7}, {2, 3, 6, 8, 10}},
        {"Meteor, Arrow",     {0xAA, 0xC6},                         Mhz100,       Hybrid,     Reasons::Skylake,     {1, 6, 7}, {2, 3, 6, 8, 10}, 80},
        {"Meteor, Arrow",     {0xAC, 0xC5, 0xB5},                   Mhz100,       Hybrid,     Reasons::Skylake,     {1, 6, 7}, {2, 3, 6, 8, 10}},
        {"Lunar Lake",        {0xBD},                               Mhz100,       Hybrid,     Reasons::Skylake,     {1, 6, 7}, {2, 6, 10},       86.957},
        {"Panther, Wildcat",  {0xCC, 0xE5, 0xD5},                   Mhz100,       Hybrid,     Reasons::Skylake,     {1, 6, 7}, {2, 6, 10}},
        {"Nova Lake",         {0x1201, 0x1203},                     Mhz100,       Hybrid,     Reasons::Skylake,     {1, 6, 7}, {2, 6, 10}},
        {"Bartlett Lake",     {0xD7},                               Mhz100,       Grouped,    Reasons::Skylake,     {1, 6, 7}, {2, 3, 6, 8, 10}},
        {"Skylake Xeon",      {0x55},                               Mhz100,       Grouped,    Reasons::None,        {6},       {2, 6}},
        {"Ice Lake Xeon on",  {0x6A, 0x6C, 0x8F, 0xCF, 0xAD, 0xAE}, Mhz100,       Grouped,    Reasons::None,        {1, 6},    {2, 6}},
        {"Diamond Rapids",    {0x1301},                             Mhz100,       Grouped,    Reasons::None,        {1, 6},    {2, 6}},
        {"Sierra Forest on",  {0xAF, 0xDD},                         Mhz100,       Grouped,    Reasons::None,        {1, 6},    {2, 6}},
        {"Silvermont",        {0x37},                               Silvermont,   Atom,       Reasons::None,        {1, 6},    {6}},
        {"Avoton",            {0x4D},                               Silvermont,   Plain,      Reasons::None,        {1, 6},    {6}},
        {"Airmont",           {0x4C},                               Airmont,      Atom,       Reasons::None,        {1, 6},    {6}},
        {"Goldmont",          {0x5C, 0x5F, 0x7A},                   Mhz100,       Grouped,    Reasons::Goldmont,    {1, 3, 6}, {2, 3, 6, 10}},
        {"Tremont",           {0x96, 0x9C},                         Mhz100,       Plain,      Reasons::None,        {1, 3, 6}, {2, 3, 6, 10}},
        {"Tremont server",    {0x86},                               Mhz100,       Grouped,    Reasons::None,        {1, 3, 6}, {2, 3, 6, 10}},
    };
    // clang-format on
    if (identity.vendor != Vendor::Intel || identity.family < 6 || identity.family > 0xFF || identity.model < 0 ||
        identity.model > 0xFF) {
        return nullptr;
    }
    const int number = identity.model + (identity.family == 6 ? 0 : 0x100 * identity.family);
    const auto found =
        std::ranges::find_if(models, [&](const CpuModel& model) { return contains(model.numbers, number); });
    return found != models.end() ? &*found : nullptr;
}

bool isZen(const CpuIdentity& identity) {
    // Family 0x18 is Hygon's, which is derived from Zen.
    return identity.vendor == Vendor::Amd && contains(std::array{0x17, 0x18, 0x19, 0x1A}, identity.family);
}

std::string describeUnknownModel(const CpuIdentity& identity) {
    const bool intel = identity.vendor == Vendor::Intel;
    const bool unknown = intel ? findModel(identity) == nullptr
                               : identity.vendor == Vendor::Amd && identity.family >= 0x17 && !isZen(identity);
    return unknown && identity.family > 0 && identity.model >= 0
               ? fmt::format("{} family {} model {} is unknown to this release", intel ? "Intel" : "AMD",
                             identity.family, identity.model)
               : "";
}

bool hasTemperatureTarget(const CpuIdentity& identity) {
    return findModel(identity) != nullptr || (identity.vendor == Vendor::Intel && identity.has("pts"));
}

bool hasAmdEnergyRegisters(const CpuIdentity& identity) {
    return isZen(identity) || (identity.vendor == Vendor::Amd && identity.has("rapl"));
}

CounterRates readCounterRates(Os& os, const CpuIdentity& identity, int cpu, std::optional<std::uint64_t> platformInfo) {
    const CpuModel* model = findModel(identity);
    if (model == nullptr ||
        (model->reasons != ReasonLayout::Skylake && !contains(std::array{0x96, 0x9C}, identity.model))) {
        return {};
    }
    // CPUID leaves 0x15 and 0x16 are in Intel's SDM, volume 2A. Skylake to Comet Lake leave their crystal out.
    constexpr double skylakeCrystalHz = 24e6;
    const CpuidLeaf tsc = os.cpuid(cpu, 0x15, 0).value_or(CpuidLeaf());
    const double tscMhz =
        knownOr(knownOr(ifSet(tsc.ecx), skylakeCrystalHz) * ifSet(tsc.ebx) / ifSet(tsc.eax) / 1e6, identity.tscMhz);
    // The TSC is the multiple of the crystal that is nearest to the base, which is a multiple of the 100 MHz bus clock.
    const double ratio = ifSet(bits(platformInfo.value_or(0), 15, 8));
    const double mperfMhz = 100 * knownOr(ratio, std::round(tscMhz / 100));
    // A hypervisor may scale the TSC or make up the register.
    return std::abs(mperfMhz / tscMhz - 1) > 0.05 ? CounterRates() : CounterRates{mperfMhz, tscMhz};
}

} // namespace turboscope
