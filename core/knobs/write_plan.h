#pragma once

#include "knobs/knobs.h"

namespace turboscope {

/// One node's part in a change. A node is a sysfs file or a sysctl.
struct Write {
    std::string node;
    /// Nothing for a node that is only saved, because the other writes or their undoing may reset it.
    std::optional<std::string> value;
    std::string expected;     ///< What it should read afterwards.
    double tolerance = 0;     ///< For numbers that the kernel rounds.
    std::string found;        ///< What it read before.
    bool mayBeCapped = false; ///< For `scaling_max_freq`: it reads as capped, so a user may have set it.
    std::string seen;         ///< What it read once the change was made.

    [[nodiscard]] bool readsAs(const std::string& text, const std::string& wanted) const;
    bool operator==(const Write&) const = default;
};

/// A node that needed no write. It is still watched, since another program may change it.
struct NodeAlreadySet {
    std::string node;
    std::string value;
    double anyUpTo = missing; ///< Where known, any number up to this one keeps the change in force too.
};

struct KnobContext {
    Os& os;
    const Machine& machine;
    const Settings& settings;

    [[nodiscard]] bool onFreeBsd() const { return machine.platform == Platform::FreeBsd; }
};

/// Collects the writes of one change. They are made in this order, and undone in the reverse order.
struct WritePlan : KnobContext {
    const Change& change;
    std::vector<Write> writes;
    std::vector<NodeAlreadySet> alreadySet;

    /// Has the node put back afterwards, without writing it now. Null where the node is absent.
    Write* save(const std::string& node);
    /// Null where the node holds the value already. Throws an Error where it is absent.
    Write* set(const std::string& node, const std::string& value, double tolerance = 0);
};

} // namespace turboscope
