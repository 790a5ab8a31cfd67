// The next-node network, without gradients. It computes what policies/next_node/network.py does, which explains it.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "bindings/arrays.hpp"
#include "common/simd.hpp"

namespace next_node {

constexpr int NEIGHBOURS = 16, NODE_FEATURES = 14, EDGE_FEATURES = 3;
constexpr int CANDIDATES = 16, SLOTS = CANDIDATES + 1, STATE_FEATURES = 5, ACTION_FEATURES = 11;
constexpr int HEAD_WIDTH = 16, HIDDEN = 32;
constexpr float SHARPNESS = 4, RELUCTANCE = 10, BOUND = 30, GAIN = 4;

using Floats = std::vector<float>;

inline Floats weight(const py::dict& weights, const std::string& name, size_t size) {
    const auto array = weights[name.c_str()].cast<Array<float>>();
    if (size_t(array.size()) != size) throw py::value_error("the weight " + name + " has the wrong size");
    return {array.data(), array.data() + size};
}

inline Lanes load(const float* from) {
    return *reinterpret_cast<const Lanes*>(from);
}
inline void store(float* to, Lanes lanes) {
    *reinterpret_cast<Lanes*>(to) = lanes;
}
inline float sum(Lanes x) {
    return ((x[0] + x[4]) + (x[1] + x[5])) + ((x[2] + x[6]) + (x[3] + x[7]));
}

template <int SIZE>
inline float dot(const float* a, const float* b) {
    Lanes products = {};
    for (int i = 0; i < SIZE; i += LANES) products += load(a + i) * load(b + i);
    return sum(products);
}

inline void relu(float* values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = values[i] > 0 ? values[i] : 0;
}

inline void softmax(float* values, int count) {
    float top = *std::max_element(values, values + count), total = 0;
    for (int i = 0; i < count; i++) total += values[i] = std::exp(values[i] - top);
    for (int i = 0; i < count; i++) values[i] /= total;
}

// A linear layer with a multiple of BLOCK outputs.
class Linear {
public:
    static constexpr int BLOCK = 4 * LANES;

    Linear(const py::dict& weights, const std::string& name, int inputs, int outputs, bool biased = true)
        : inputs_(inputs),
          outputs_(outputs),
          columns_(inputs * outputs),
          bias_(biased ? weight(weights, name + ".bias", outputs) : Floats(outputs)) {
        Floats rows = weight(weights, name + ".weight", columns_.size());
        for (int o = 0; o < outputs; o++)
            for (int i = 0; i < inputs; i++) columns_[i * outputs + o] = rows[o * inputs + i];
    }

    // Adds the layer's image of x [rows, inputs] to y [rows, outputs].
    void add(const float* x, float* y, size_t rows = 1) const {
        size_t row = 0;
        for (; row + 2 <= rows; row += 2) add_rows<2>(x + row * inputs_, y + row * outputs_);
        if (row < rows) add_rows<1>(x + row * inputs_, y + row * outputs_);
    }

    Floats operator()(const Floats& x) const {
        Floats y(x.size() / inputs_ * outputs_);
        add(x.data(), y.data(), x.size() / inputs_);
        return y;
    }

private:
    // Two rows at a time give eight independent sums, which keeps both multipliers busy.
    template <int ROWS>
    void add_rows(const float* x, float* y) const {
        for (int o = 0; o < outputs_; o += BLOCK) {
            Lanes sums[ROWS][4];
            for (int r = 0; r < ROWS; r++)
                for (int k = 0; k < 4; k++)
                    sums[r][k] = load(y + r * outputs_ + o + k * LANES) + load(&bias_[o + k * LANES]);
            for (int i = 0; i < inputs_; i++)
                for (int r = 0; r < ROWS; r++)
                    for (int k = 0; k < 4; k++)
                        sums[r][k] += x[r * inputs_ + i] * load(&columns_[i * outputs_ + o + k * LANES]);
            for (int r = 0; r < ROWS; r++)
                for (int k = 0; k < 4; k++) store(y + r * outputs_ + o + k * LANES, sums[r][k]);
        }
    }

    int inputs_, outputs_;
    Floats columns_, bias_;
};

class LayerNorm {
public:
    LayerNorm(const py::dict& weights, const std::string& name, int width)
        : scale_(weight(weights, name + ".weight", width)), shift_(weight(weights, name + ".bias", width)) {}

    Floats operator()(Floats nodes) const {
        const size_t width = scale_.size();
        for (float* x = nodes.data(); x < nodes.data() + nodes.size(); x += width) {
            Lanes sums = {}, squares = {};
            for (size_t i = 0; i < width; i += LANES) sums += load(x + i);
            const float mean = sum(sums) / width;
            for (size_t i = 0; i < width; i += LANES) squares += (load(x + i) - mean) * (load(x + i) - mean);
            const float inverse = 1 / std::sqrt(sum(squares) / width + 1e-5f);
            for (size_t i = 0; i < width; i++) x[i] = (x[i] - mean) * inverse * scale_[i] + shift_[i];
        }
        return nodes;
    }

private:
    Floats scale_, shift_;
};

// What the encoder reads of a layout.
struct Neighbourhoods {
    size_t places, listed;
    const int32_t* nearest;
    const float *neighbour_legs, *node_features, *edge_features;
};

class Layer {
public:
    Layer(const py::dict& weights, const std::string& name, int width)
        : width_(width),
          attention_norm_(weights, name + ".attention_norm", width),
          feed_norm_(weights, name + ".feed_norm", width),
          query_(weights, name + ".query", width, width),
          key_(weights, name + ".key", width, width),
          value_(weights, name + ".value", width, width),
          mix_(weights, name + ".mix", width, width),
          expand_(weights, name + ".expand", width, 3 * width),
          contract_(weights, name + ".contract", 3 * width, width),
          edge_(weight(weights, name + ".edge.weight", width / HEAD_WIDTH * EDGE_FEATURES)) {}

    void update(Floats& nodes, const Neighbourhoods& around) const {
        mix_.add(attend(attention_norm_(nodes), around).data(), nodes.data(), around.places);
        Floats expanded = expand_(feed_norm_(nodes));
        relu(expanded.data(), expanded.size());
        contract_.add(expanded.data(), nodes.data(), around.places);
    }

private:
    Floats attend(const Floats& nodes, const Neighbourhoods& around) const {
        const Floats queries = query_(nodes), keys = key_(nodes), values = value_(nodes);
        Floats heard(nodes.size());
        for (size_t place = 0; place < around.places; place++) {
            const int32_t* neighbours = &around.nearest[place * around.listed];
            const float* edges = &around.edge_features[place * NEIGHBOURS * EDGE_FEATURES];
            float log_legs[NEIGHBOURS], attention[NEIGHBOURS];
            for (int k = 0; k < NEIGHBOURS; k++) log_legs[k] = std::log(around.neighbour_legs[place * NEIGHBOURS + k]);
            for (size_t head = 0; head < width_ / HEAD_WIDTH; head++) {
                const auto at = [&](size_t row) { return row * width_ + head * HEAD_WIDTH; };
                for (int k = 0; k < NEIGHBOURS; k++) {
                    const float match = dot<HEAD_WIDTH>(&queries[at(place)], &keys[at(neighbours[k])]);
                    attention[k] = match / std::sqrt(float(HEAD_WIDTH)) - log_legs[k];
                    for (int e = 0; e < EDGE_FEATURES; e++)
                        attention[k] += edge_[head * EDGE_FEATURES + e] * edges[k * EDGE_FEATURES + e];
                }
                softmax(attention, NEIGHBOURS);
                for (int i = 0; i < HEAD_WIDTH; i += LANES) {
                    Lanes mixed = {};
                    for (int k = 0; k < NEIGHBOURS; k++) mixed += attention[k] * load(&values[at(neighbours[k]) + i]);
                    store(&heard[at(place) + i], mixed);
                }
            }
        }
        return heard;
    }

    size_t width_;
    LayerNorm attention_norm_, feed_norm_;
    Linear query_, key_, value_, mix_, expand_, contract_;
    Floats edge_;
};

struct Encoded {
    Floats origins, destinations;  // [places, HIDDEN]
};

// One decision step. Only the first `count` slots are filled: the stops, nearest first, and then the depot.
struct Observation {
    int current, count;
    int actions[SLOTS];
    float legs[SLOTS], state_features[STATE_FEATURES], action_features[SLOTS][ACTION_FEATURES];
};

class Network {
public:
    Network(const py::dict& weights, int width, int layers)
        : embed_(weights, "embed", NODE_FEATURES, width),
          origin_(weights, "origin", width, HIDDEN),
          destination_(weights, "destination", width, HIDDEN),
          state_(weights, "state", STATE_FEATURES, HIDDEN),
          action_(weights, "action", ACTION_FEATURES, HIDDEN, false),
          rivals_(weights, "rivals", HIDDEN, HIDDEN),
          compare_(weights, "compare", HIDDEN, HIDDEN, false),
          norm_(weights, "norm", width),
          output_(weight(weights, "output.weight", HIDDEN)) {
        if (width <= 0 || width % Linear::BLOCK) throw py::value_error("width must be a multiple of 32");
        for (int i = 0; i < layers; i++) layers_.emplace_back(weights, "layers." + std::to_string(i), width);
    }

    Encoded encode(const Neighbourhoods& around) const {
        Floats nodes = embed_(Floats(around.node_features, around.node_features + around.places * NODE_FEATURES));
        for (const Layer& layer : layers_) layer.update(nodes, around);
        nodes = norm_(nodes);
        return {origin_(nodes), destination_(nodes)};
    }

    // Writes the probability of each filled slot.
    void score(const Encoded& encoded, const Observation& seen, float* probs) const {
        const int count = seen.count;
        float context[HIDDEN], hidden[SLOTS][HIDDEN], compared[SLOTS][HIDDEN];
        std::copy_n(&encoded.origins[size_t(seen.current) * HIDDEN], HIDDEN, context);
        state_.add(seen.state_features, context);
        for (int s = 0; s < count; s++) {
            const float* destination = &encoded.destinations[size_t(seen.actions[s]) * HIDDEN];
            for (int i = 0; i < HIDDEN; i += LANES) store(hidden[s] + i, load(context + i) + load(destination + i));
        }
        action_.add(seen.action_features[0], hidden[0], count);
        relu(hidden[0], count * HIDDEN);

        float nearness = 0, pooled[HIDDEN] = {}, rivals[HIDDEN] = {};
        for (int s = 0; s < count; s++) nearness += 1 / seen.legs[s];
        for (int s = 0; s < count; s++)
            for (int i = 0; i < HIDDEN; i += LANES)
                store(pooled + i, load(pooled + i) + load(hidden[s] + i) * (1 / (seen.legs[s] * nearness)));
        rivals_.add(pooled, rivals);
        for (int s = 0; s < count; s++) std::copy_n(rivals, HIDDEN, compared[s]);
        compare_.add(hidden[0], compared[0], count);
        relu(compared[0], count * HIDDEN);

        for (int s = 0; s < count; s++) {
            const float learned = GAIN * dot<HIDDEN>(compared[s], output_.data());
            const float reluctance = seen.actions[s] ? 0 : RELUCTANCE * seen.state_features[0];
            probs[s] = -SHARPNESS * std::log(seen.legs[s]) - reluctance + learned / (1 + std::abs(learned) / BOUND);
        }
        softmax(probs, count);
    }

private:
    Linear embed_, origin_, destination_, state_, action_, rivals_, compare_;
    LayerNorm norm_;
    Floats output_;
    std::vector<Layer> layers_;
};

}  // namespace next_node
