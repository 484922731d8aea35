#include "workloads/loads.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace turboscope {
namespace {

using Floats4 = float __attribute__((vector_size(16)));

/// Inlined into each caller, so that it is compiled for that caller's instruction set.
template <typename Vector>
[[gnu::always_inline]] inline StepResult multiplyAndAdd() {
    constexpr int rounds = 100000;
    constexpr std::size_t chains = 10; // Enough to keep two units of five cycles' latency busy.
    float seed = 0.5F;
    keep(seed);
    const Vector factor = Vector{} + seed;
    Vector sums[chains]; // NOLINT(modernize-avoid-c-arrays): std::array would drop the vector attribute.
    for (Vector& sum : sums) {
        sum = Vector{} + (seed += 1);
    }
    for (int i = 0; i < rounds; ++i) {
#pragma GCC unroll 10
        for (Vector& sum : sums) {
            sum = sum * factor + factor;
        }
    }
    Vector all{};
#pragma GCC unroll 10
    for (const Vector& sum : sums) {
        all += sum;
    }
    keep(all);
    constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
    return {2.0 * rounds * chains * lanes};
}

#ifdef __x86_64__
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

[[gnu::target("avx512f")]] StepResult avx512Step() {
    return multiplyAndAdd<Floats16>();
}
[[gnu::target("avx2,fma")]] StepResult avx2Step() {
    return multiplyAndAdd<Floats8>();
}
/// With the same fused instructions as the wider steps, so that only the width differs.
[[gnu::target("avx2,fma")]] StepResult narrowAvx2Step() {
    return multiplyAndAdd<Floats4>();
}

/// The CPU must have the instructions, and the OS must save their registers.
std::string_view widestInstructions() {
    CpuidLeaf basic;
    CpuidLeaf extended;
    __get_cpuid(1, &basic.eax, &basic.ebx, &basic.ecx, &basic.edx);
    __get_cpuid_count(7, 0, &extended.eax, &extended.ebx, &extended.ecx, &extended.edx);
    std::uint32_t saved = 0;
    if ((basic.ecx & bit_OSXSAVE) != 0) {
        asm volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    }
    if ((extended.ebx & bit_AVX512F) != 0 && (saved & 0xE6U) == 0xE6) {
        return "AVX-512";
    }
    return (extended.ebx & bit_AVX2) != 0 && (basic.ecx & bit_FMA) != 0 && (saved & 6U) == 6 ? "AVX2" : "SSE2";
}
#elif defined(__aarch64__)
std::string_view widestInstructions() {
    return "NEON";
}
#else
std::string_view widestInstructions() {
    return "128-bit vectors";
}
#endif

} // namespace

std::string_view vectorInstructions() {
    static const std::string_view widest = widestInstructions();
    return widest;
}

int nativeVectorBits() {
    if (vectorInstructions() == "AVX-512") {
        return 512;
    }
    return vectorInstructions() == "AVX2" ? 256 : 128;
}

Step makeVectorStep([[maybe_unused]] int bits) {
#ifdef __x86_64__
    if (nativeVectorBits() > 128) {
        const int chosenBits = bits == 0 ? nativeVectorBits() : bits;
        if (chosenBits == 512) {
            return avx512Step;
        }
        return chosenBits == 256 ? avx2Step : narrowAvx2Step;
    }
#endif
    return [] { return multiplyAndAdd<Floats4>(); };
}

} // namespace turboscope
