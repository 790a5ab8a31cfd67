// Eight floats at a time, on any processor: the compiler lowers `Lanes` to what the target has.
#pragma once

#include <cmath>
#include <cstdint>

// Compiles a function, and all that it calls, twice; the loader picks AVX2 where the processor has it.
// That needs inlining: an AVX2 caller passes `Lanes` in other registers than a plain function expects.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__NO_INLINE__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
// Compiles a function for AVX-512. It may be called only where `has_wide_vectors()`.
#define WIDELY_VECTORISED __attribute__((target("arch=x86-64-v4"), noinline, flatten))
inline bool has_wide_vectors() {
    return __builtin_cpu_supports("x86-64-v4");
}
#else
#define VECTORISED __attribute__((noinline, flatten))
#define WIDELY_VECTORISED
inline bool has_wide_vectors() {
    return false;
}
#endif

constexpr int LANES = 8;
using Lanes = float __attribute__((vector_size(4 * LANES), aligned(4)));

// The value in every lane. Subtracting zero changes no float, so it costs nothing; adding zero would change -0.
inline Lanes splat(float value) {
    return value - Lanes{};
}

inline Lanes lanes_max(Lanes a, Lanes b) {
    return a > b ? a : b;
}

inline Lanes lanes_clamp(Lanes x, float least, float most) {
    const Lanes raised = lanes_max(x, splat(least));
    return raised < splat(most) ? raised : splat(most);
}

// Maps the real line into (-1, 1).
inline Lanes squash(Lanes x) {
    const Lanes magnitude = lanes_max(x, -x);
    return x / (1.0F + magnitude);
}

// `value(lane)` in each lane.
template <typename Value>
inline Lanes each_lane(Value value) {
    return Lanes{float(value(0)), float(value(1)), float(value(2)), float(value(3)),
                 float(value(4)), float(value(5)), float(value(6)), float(value(7))};
}

inline Lanes lanes_sqrt(Lanes x) {
    for (int lane = 0; lane < LANES; ++lane) x[lane] = std::sqrt(x[lane]);
    return x;
}
