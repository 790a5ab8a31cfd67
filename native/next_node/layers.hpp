// The standard parts of a network, as torch defines them and names their weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>

#include "common/simd.hpp"
#include "next_node/layout.hpp"

namespace next_node {

// Gives a model's weights by their name, flattened.
using Weights = std::function<Floats(const std::string& name)>;

inline Floats read_weight(const Weights& weights, const std::string& name, size_t size) {
    Floats values = weights(name);
    if (values.size() != size) throw std::invalid_argument("the weight " + name + " has the wrong size");
    return values;
}

template <int SIZE>
inline float dot(const float* a, const float* b) {
    Lanes products = {};
    for (int i = 0; i < SIZE; i += LANES) products += load_lanes(a + i) * load_lanes(b + i);
    return lanes_sum(products);
}

inline void relu(float* values, size_t count) {
    for (size_t i = 0; i < count; ++i) values[i] = values[i] > 0 ? values[i] : 0;
}

inline void softmax(float* values, int count) {
    const float highest = *std::max_element(values, values + count);
    float total = 0;
    for (int i = 0; i < count; ++i) {
        values[i] = std::exp(values[i] - highest);
        total += values[i];
    }
    for (int i = 0; i < count; ++i) values[i] /= total;
}

// Its outputs are a multiple of BLOCK.
class Linear {
public:
    enum Bias { WITH_BIAS, WITHOUT_BIAS };

    static constexpr int VECTORS_A_BLOCK = 4;
    static constexpr int BLOCK = VECTORS_A_BLOCK * LANES;

    Linear(const Weights& weights, const std::string& name, int inputs, int outputs, Bias bias = WITH_BIAS)
        : inputs(inputs),
          outputs(outputs),
          by_input(inputs * outputs),
          biases(bias == WITH_BIAS ? read_weight(weights, name + ".bias", outputs) : Floats(outputs)) {
        const Floats by_output = read_weight(weights, name + ".weight", by_input.size());
        for (int output = 0; output < outputs; ++output) {
            for (int input = 0; input < inputs; ++input) {
                by_input[input * outputs + output] = by_output[output * inputs + input];
            }
        }
    }

    // Adds the layer's image of x [rows, inputs] to y [rows, outputs].
    void add(const float* x, float* y, size_t rows = 1) const {
        size_t row = 0;
        for (; row + 2 <= rows; row += 2) add_rows<2>(x + row * inputs, y + row * outputs);
        if (row < rows) add_rows<1>(x + row * inputs, y + row * outputs);
    }

    Floats operator()(const Floats& x) const {
        const size_t rows = x.size() / inputs;
        Floats y(rows * outputs);
        add(x.data(), y.data(), rows);
        return y;
    }

private:
    int inputs;
    int outputs;
    Floats by_input;  // the weights, as [inputs, outputs]
    Floats biases;

    // Two rows at a time give eight independent sums, which keeps both multipliers busy.
    template <int ROWS>
    void add_rows(const float* x, float* y) const {
        for (int block = 0; block < outputs; block += BLOCK) {
            Lanes sums[ROWS][VECTORS_A_BLOCK];
            for (int row = 0; row < ROWS; ++row) {
                for (int k = 0; k < VECTORS_A_BLOCK; ++k) {
                    const Lanes before = load_lanes(y + row * outputs + block + k * LANES);
                    sums[row][k] = before + load_lanes(&biases[block + k * LANES]);
                }
            }
            for (int input = 0; input < inputs; ++input) {
                const float* weights = &by_input[input * outputs + block];
                for (int row = 0; row < ROWS; ++row) {
                    const float value = x[row * inputs + input];
                    for (int k = 0; k < VECTORS_A_BLOCK; ++k) sums[row][k] += value * load_lanes(weights + k * LANES);
                }
            }
            for (int row = 0; row < ROWS; ++row) {
                for (int k = 0; k < VECTORS_A_BLOCK; ++k)
                    store_lanes(y + row * outputs + block + k * LANES, sums[row][k]);
            }
        }
    }
};

class LayerNorm {
public:
    LayerNorm(const Weights& weights, const std::string& name, int width)
        : scale(read_weight(weights, name + ".weight", width)), shift(read_weight(weights, name + ".bias", width)) {}

    // `nodes` is [places, width].
    Floats operator()(Floats nodes) const {
        for (size_t first = 0; first < nodes.size(); first += scale.size()) normalise(&nodes[first]);
        return nodes;
    }

private:
    static constexpr float EPSILON = 1e-5F;

    Floats scale;
    Floats shift;

    void normalise(float* node) const {
        const size_t width = scale.size();
        Lanes sums = {};
        for (size_t i = 0; i < width; i += LANES) sums += load_lanes(node + i);
        const float mean = lanes_sum(sums) / width;
        Lanes squares = {};
        for (size_t i = 0; i < width; i += LANES) {
            const Lanes centred = load_lanes(node + i) - mean;
            squares += centred * centred;
        }
        const float variance = lanes_sum(squares) / width;
        const float per_deviation = 1 / std::sqrt(variance + EPSILON);
        for (size_t i = 0; i < width; ++i) node[i] = (node[i] - mean) * per_deviation * scale[i] + shift[i];
    }
};

}  // namespace next_node
