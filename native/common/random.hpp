// A small, quick generator that gives the same numbers on every platform, which the standard distributions do not.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

class Random {
public:
    explicit Random(uint64_t seed) : state(seed) {
        // Seeds are often 0, 1, 2: scramble them, so that their streams differ from the first draw.
        state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9ULL + 0x9E3779B97F4A7C15ULL;
        state = (state ^ (state >> 27)) * 0x94D049BB133111EBULL;
    }

    // The upper half of a linear congruential generator's state, since its lower bits repeat soon.
    uint32_t bits() {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        return uint32_t(state >> 32);
    }

    // In [0, 1).
    double uniform() { return bits() * 0x1p-32; }

    // In [0, limit).
    int below(size_t limit) { return int((uint64_t(bits()) * limit) >> 32); }

    bool chance(double probability) { return uniform() < probability; }
    double exponential() { return -std::log(1 - uniform()); }

    int pick(const std::vector<int>& values) { return values[below(values.size())]; }

    void shuffle(std::vector<int>& values) {
        for (size_t left = values.size(); left > 1; --left) std::swap(values[left - 1], values[below(left)]);
    }

private:
    uint64_t state;
};
