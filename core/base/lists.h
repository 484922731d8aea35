#pragma once

#include "base/missing.h"

#include <algorithm>
#include <functional>
#include <set>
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

/// The numbers of those CPUs, or samples of CPUs, that are wanted.
template <typename Range, typename Number, typename Predicate>
std::set<int> cpusWhere(const Range& items, const Number& number, const Predicate& wanted) {
    std::set<int> cpus;
    for (const auto& item : items) {
        if (std::invoke(wanted, item)) {
            cpus.insert(cpus.end(), std::invoke(number, item));
        }
    }
    return cpus;
}

template <typename Pairs>
auto keysOf(const Pairs& pairs) {
    return mapped(pairs, &Pairs::value_type::first);
}

template <typename Pairs>
auto valuesOf(const Pairs& pairs) {
    return mapped(pairs, &Pairs::value_type::second);
}

/// The highest of `start` and the figures that are known.
template <typename Range, typename Figure>
double maxOf(const Range& items, const Figure& figure, double start = missing) {
    for (const auto& item : items) {
        start = std::fmax(start, std::invoke(figure, item));
    }
    return start;
}

/// Unknown if any figure is.
template <typename Range, typename Figure>
double totalOf(const Range& items, const Figure& figure) {
    double total = 0;
    for (const auto& item : items) {
        total += std::invoke(figure, item);
    }
    return total;
}

/// The mean of the figures that are known.
template <typename Range, typename Figure = std::identity>
double averageOf(const Range& items, const Figure& figure = {}) {
    Mean mean;
    for (const auto& item : items) {
        mean.add(std::invoke(figure, item));
    }
    return mean.value();
}

/// The first item whose `key` is `value`, or null.
template <typename Range, typename Value, typename Key>
auto* findBy(Range& items, const Key& key, const Value& value) {
    const auto found = std::ranges::find(items, value, key);
    return found == items.end() ? nullptr : &*found;
}

template <typename Item, typename Range = std::vector<Item>>
void append(std::vector<Item>& items, const Range& more) {
    items.insert(items.end(), more.begin(), more.end());
}

/// Adds it at the end, unless the list has it already.
template <typename Item>
void addOnce(std::vector<Item>& items, std::type_identity_t<Item> item) {
    if (std::ranges::find(items, item) == items.end()) {
        items.push_back(std::move(item));
    }
}

} // namespace turboscope
