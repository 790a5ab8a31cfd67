// A dense layer of the merge policy's network, applied to all candidates of a step.
#pragma once

#include <cstring>
#include <vector>

#include "merge/features.hpp"

namespace merge {

constexpr int MOST_UNITS = 256;  // of a layer
constexpr int FLOATS_A_CACHE_LINE = 16;

// From one candidate's outputs to the next one's. The padding spreads the rows over the cache's sets.
constexpr int ROW_STRIDE = MOST_UNITS + FLOATS_A_CACHE_LINE;

// A layer's input, wherever it lies.
template <int CANDIDATE_STRIDE, int INPUT_STRIDE>
struct Strided {
    const float* values;

    float operator()(int candidate, int input) const {
        return values[candidate * CANDIDATE_STRIDE + input * INPUT_STRIDE];
    }
};

using InLanes = Strided<1, LANES>;      // as the features do
using InRows = Strided<ROW_STRIDE, 1>;  // as a layer's outputs do

// Its outputs are a multiple of TERM_COUNT.
class Layer {
public:
    // `weights` is [inputs, outputs], and is copied. `biases` is [outputs], and must outlive the layer.
    Layer(const float* weights, const float* biases, int inputs, int outputs)
        : lines((inputs * outputs + FLOATS_A_CACHE_LINE - 1) / FLOATS_A_CACHE_LINE),
          biases(biases),
          inputs(inputs),
          outputs(outputs) {
        std::memcpy(lines.data(), weights, sizeof(float) * inputs * outputs);
    }

    // Writes a row of outputs, none below `floor`, for each candidate. It takes ROWS candidates and vectors of WIDTH
    // floats at a time, and each sum is taken in the same order whatever those are.
    template <int WIDTH, int ROWS, typename Input>
    void apply(Input input, int candidates, float floor, float* rows) const {
        for (int candidate = 0; candidate < candidates; candidate += ROWS) {
            int output = 0;
            for (; output + 2 * WIDTH <= outputs; output += 2 * WIDTH) {
                apply_block<WIDTH, 2, ROWS>(input, candidate, output, floor, rows);
            }
            for (; output < outputs; output += TERM_COUNT) {
                apply_block<TERM_COUNT, 1, ROWS>(input, candidate, output, floor, rows);
            }
        }
    }

private:
    struct alignas(64) CacheLine {
        float values[FLOATS_A_CACHE_LINE];
    };

    std::vector<CacheLine> lines;  // the weights, laid so that no vector straddles two cache lines
    const float* biases;
    int inputs;
    int outputs;

    // Sums VECTORS × WIDTH outputs for ROWS candidates, all in registers.
    template <int WIDTH, int VECTORS, int ROWS, typename Input>
    void apply_block(Input input, int first_candidate, int first_output, float floor, float* rows) const {
        // An alias made with `using` would lose a size that depends on a template's parameter.
        typedef float Vector __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));

        Vector sums[ROWS][VECTORS];
        const Vector* bias = reinterpret_cast<const Vector*>(biases + first_output);
        for (int row = 0; row < ROWS; ++row) {
            for (int k = 0; k < VECTORS; ++k) sums[row][k] = bias[k];
        }

        const float* weights = reinterpret_cast<const float*>(lines.data()) + first_output;
        for (int unit = 0; unit < inputs; ++unit) {
            const Vector* weight = reinterpret_cast<const Vector*>(weights);
            for (int row = 0; row < ROWS; ++row) {
                for (int k = 0; k < VECTORS; ++k) sums[row][k] += input(first_candidate + row, unit) * weight[k];
            }
            weights += outputs;
        }

        const Vector least = floor - Vector{};
        for (int row = 0; row < ROWS; ++row) {
            Vector* written = reinterpret_cast<Vector*>(rows + (first_candidate + row) * ROW_STRIDE + first_output);
            for (int k = 0; k < VECTORS; ++k) written[k] = sums[row][k] < least ? least : sums[row][k];
        }
    }
};

}  // namespace merge
