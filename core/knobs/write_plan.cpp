#include "knobs/write_plan.h"

namespace turboscope {

bool Write::readsAs(const std::string& text, const std::string& wanted) const {
    return text == wanted || std::abs(parseNumber(text) - parseNumber(wanted)) <= tolerance;
}

Write* WritePlan::save(const std::string& node) {
    const auto found = os.read(node);
    return found ? &writes.emplace_back(Write{.node = node, .found = *found}) : nullptr;
}

Write* WritePlan::set(const std::string& node, const std::string& value, double tolerance) {
    Write* write = save(node);
    if (write == nullptr) {
        throw Error("{} cannot be read", node);
    }
    if (write->found == value) {
        writes.pop_back();
        alreadySet.push_back({node, value});
        return nullptr;
    }
    write->value = write->expected = value;
    write->tolerance = tolerance;
    return write;
}

} // namespace turboscope
