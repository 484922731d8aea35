#pragma once

#include <algorithm>
#include <functional>
#include <vector>

// What C++20 lacks for lists. Each function may be a pointer to a member.
namespace turboscope {

/// A list of what `function` makes of each item.
template <typename Range, typename Function>
auto mapped(const Range& items, const Function& function) {
    std::vector<std::decay_t<std::invoke_result_t<const Function&, decltype(*items.begin())>>> results;
    results.reserve(items.size());
    for (const auto& item : items) {
        results.push_back(std::invoke(function, item));
    }
    return results;
}

/// The first item whose `key` is `value`, or null.
template <typename Range, typename Value, typename Key>
auto* findBy(Range& items, const Key& key, const Value& value) {
    const auto found = std::ranges::find(items, value, key);
    return found == items.end() ? nullptr : &*found;
}

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
    items.insert(items.end(), more.begin(), more.end());
}

} // namespace turboscope
