#pragma once

#include "os/kernel.h"

// The one table of what root may write. A node is a file or a sysctl.
namespace turboscope {

/// The values that a request may give a node.
enum class Allowed {
    None,         ///< It can only be saved, and put back as it was found.
    Words,        ///< One of `words`.
    SiblingWords, ///< One of those in the file `words` beside it.
    Timers,       ///< One of good quality among those that the sysctl `words` lists.
    Range,        ///< A whole number from `lowest` to `highest`.
    NotRaised,    ///< A whole number from `lowest` to what was found.
};

/// What it takes to put a node back.
enum class Restore {
    AsFound,
    /// As found, unless it has gone since, as an IRQ, a cpuset or a governor's tunable may.
    IfStillThere,
    /// It reads as the lowest of all limits. Writing back one that heat had set would leave a lasting cap.
    Cap,
    /// It never reads above the cap beside it.
    Floor,
    /// A write overrides the kernel's own choice, which is the first of `words`, until an empty write ends that.
    Override,
    /// amd-pstate shows "dynamic(profile:NAME)", but takes only "dynamic".
    WithoutRemark,
    /// It lists all choices, with the present one in brackets.
    Bracketed,
    /// A write sets or lifts a bar on a link's state. The bar cannot be read, and shows only in that the value changes.
    Bar,
};

struct NodeRule {
    std::string_view pattern; ///< For fnmatch(), with # for a number.
    Allowed allowed = Allowed::None;
    std::string_view words;
    Restore restore = Restore::AsFound;
    double lowest = 0;
    double highest = 0;
    /// For a device's node: the files in the device's folder that tell it from another that takes its address later.
    /// That folder is the pattern's last with a *, which then matches no slash.
    std::string_view deviceFiles;
};

/// FREQ_QOS_MAX_DEFAULT_VALUE in Linux's include/linux/pm_qos.h. Writing it clears the user's cap.
inline const std::string noCapKhz = "2147483647";

/// Null for a node that root never writes.
const NodeRule* findRule(Platform platform, const std::string& node);
/// The values that a request may give a node that takes no range.
Strings allowedWords(KernelReader& kernel, const NodeRule& rule, const std::string& node);
/// Whether a request may give this value to a node that reads `found`.
bool allowsValue(KernelReader& kernel, const NodeRule& rule, const std::string& node, const std::string& found,
                 const std::string& value);
/// What to write so that the node is again as it was when it read `found`. For a cap, this takes it for the user's.
std::string restoringValue(KernelReader& kernel, const NodeRule& rule, const std::string& node,
                           const std::string& found);

/// What tells the node's device from any other. Empty for a node that is no device's.
std::string deviceBehind(KernelReader& kernel, const NodeRule& rule, const std::string& node);

/// The file of that name in the node's folder.
std::string siblingOf(const std::string& node, std::string_view file);
/// Reads "HPET(950) TSC-low(1000) dummy(-1000000)". The kernel would take one of negative quality, and keep bad time.
Strings freeBsdTimers(const std::string& text);

} // namespace turboscope
