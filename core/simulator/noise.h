#pragma once

#include <cstdint>

namespace turboscope {

/// Seeded randomness without state: a value depends on its keys alone, and not on what was asked before.
class Noise {
public:
    explicit constexpr Noise(std::uint64_t seed) : state_(seed) {}

    /// An independent source for each key, by SplitMix64's mixing function.
    template <typename Key>
    [[nodiscard]] constexpr Noise of(Key key) const {
        std::uint64_t mixed = state_ + (static_cast<std::uint64_t>(key) + 1) * 0x9E3779B97F4A7C15U;
        mixed = (mixed ^ mixed >> 30U) * 0xBF58476D1CE4E5B9U;
        mixed = (mixed ^ mixed >> 27U) * 0x94D049BB133111EBU;
        return Noise(mixed ^ mixed >> 31U);
    }
    /// From 0 to below 1.
    [[nodiscard]] constexpr double share() const { return static_cast<double>(state_ >> 11U) * 0x1p-53; }
    [[nodiscard]] constexpr double between(double low, double high) const { return low + (high - low) * share(); }
    [[nodiscard]] constexpr std::uint64_t below(std::uint64_t count) const { return state_ % count; }

private:
    std::uint64_t state_;
};

} // namespace turboscope
