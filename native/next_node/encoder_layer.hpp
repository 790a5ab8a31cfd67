// A pre-norm transformer layer in which a place attends to its nearest stops, biased by the legs to them.
#pragma once

#include <cmath>
#include <string>

#include "next_node/layers.hpp"
#include "next_node/layout.hpp"

namespace next_node {

constexpr int HEAD_WIDTH = 16;

class EncoderLayer {
public:
    EncoderLayer(const Weights& weights, const std::string& name, int width)
        : width(width),
          attention_norm(weights, name + ".attention_norm", width),
          feed_norm(weights, name + ".feed_norm", width),
          query(weights, name + ".query", width, width),
          key(weights, name + ".key", width, width),
          value(weights, name + ".value", width, width),
          mix(weights, name + ".mix", width, width),
          expand(weights, name + ".expand", width, 3 * width),
          contract(weights, name + ".contract", 3 * width, width),
          edge_weights(read_weight(weights, name + ".edge.weight", width / HEAD_WIDTH * EDGE_FEATURES)) {}

    // `nodes` is [places, width].
    void update(Floats& nodes, const Layout& layout) const {
        const Floats attended = attend(attention_norm(nodes), layout);
        mix.add(attended.data(), nodes.data(), layout.places);
        Floats expanded = expand(feed_norm(nodes));
        relu(expanded.data(), expanded.size());
        contract.add(expanded.data(), nodes.data(), layout.places);
    }

private:
    size_t width;
    LayerNorm attention_norm;
    LayerNorm feed_norm;
    Linear query;
    Linear key;
    Linear value;
    Linear mix;
    Linear expand;
    Linear contract;
    Floats edge_weights;  // [heads, EDGE_FEATURES]

    Floats attend(const Floats& nodes, const Layout& layout) const {
        const Floats queries = query(nodes);
        const Floats keys = key(nodes);
        const Floats values = value(nodes);
        Floats attended(nodes.size());
        for (size_t place = 0; place < layout.places; ++place) {
            const int32_t* neighbours = layout.nearest_to(place);
            const float* edges = &layout.edge_features[place * NEIGHBOURS * EDGE_FEATURES];
            float log_legs[NEIGHBOURS];
            for (int k = 0; k < NEIGHBOURS; ++k) log_legs[k] = std::log(layout.legs_to_neighbours(place)[k]);

            for (size_t head = 0; head < width / HEAD_WIDTH; ++head) {
                // Where this head's part of a place's row begins.
                const auto part_of = [&](size_t row) { return row * width + head * HEAD_WIDTH; };
                float attention[NEIGHBOURS];
                for (int k = 0; k < NEIGHBOURS; ++k) {
                    const float match = dot<HEAD_WIDTH>(&queries[part_of(place)], &keys[part_of(neighbours[k])]);
                    attention[k] = match / std::sqrt(float(HEAD_WIDTH)) - log_legs[k];
                    for (int feature = 0; feature < EDGE_FEATURES; ++feature) {
                        attention[k] +=
                            edge_weights[head * EDGE_FEATURES + feature] * edges[k * EDGE_FEATURES + feature];
                    }
                }
                softmax(attention, NEIGHBOURS);
                for (int i = 0; i < HEAD_WIDTH; i += LANES) {
                    Lanes mixed = {};
                    for (int k = 0; k < NEIGHBOURS; ++k)
                        mixed += attention[k] * load_lanes(&values[part_of(neighbours[k]) + i]);
                    store_lanes(&attended[part_of(place) + i], mixed);
                }
            }
        }
        return attended;
    }
};

}  // namespace next_node
