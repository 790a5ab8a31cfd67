// The next-node network, without gradients. `policies/next_node/network.py` is its twin, and names the weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "next_node/encoder_layer.hpp"
#include "next_node/features.hpp"
#include "next_node/layers.hpp"

namespace next_node {

constexpr int HIDDEN = 32;
constexpr float SHARPNESS = 4;    // the prior's odds fall with this power of the leg
constexpr float RELUCTANCE = 10;  // the logit that the prior takes off the depot while the vehicle is all free
constexpr float BOUND = 30;       // the learned part of a logit stays within ± this
constexpr float GAIN = 4;         // multiplies the output layer

// Each place as the origin and as the destination of a leg. Both are [places, HIDDEN].
struct Encoded {
    Floats origins;
    Floats destinations;
};

class Network {
public:
    Network(const Weights& weights, int width, int depth)
        : embed(weights, "embed", NODE_FEATURES, width),
          origin(weights, "origin", width, HIDDEN),
          destination(weights, "destination", width, HIDDEN),
          state(weights, "state", STATE_FEATURES, HIDDEN),
          action(weights, "action", ACTION_FEATURES, HIDDEN, Linear::WITHOUT_BIAS),
          rivals(weights, "rivals", HIDDEN, HIDDEN),
          compare(weights, "compare", HIDDEN, HIDDEN, Linear::WITHOUT_BIAS),
          norm(weights, "norm", width),
          output_weights(read_weight(weights, "output.weight", HIDDEN)) {
        if (width <= 0 || width % Linear::BLOCK != 0) throw std::invalid_argument("width must be a multiple of 32");
        for (int k = 0; k < depth; ++k) layers.emplace_back(weights, "layers." + std::to_string(k), width);
    }

    Encoded encode(const Layout& layout) const {
        const Floats features(layout.node_features, layout.node_features + layout.places * NODE_FEATURES);
        Floats nodes = embed(features);
        for (const EncoderLayer& layer : layers) layer.update(nodes, layout);
        nodes = norm(nodes);
        return {origin(nodes), destination(nodes)};
    }

    // Writes the probability of each filled slot.
    void score(const Encoded& encoded, const Observation& seen, float* probs) const {
        Rows hidden;
        Rows compared;
        embed_actions(encoded, seen, hidden);
        compare_actions(seen, hidden, compared);
        for (int slot = 0; slot < seen.count; ++slot) {
            const float learned = GAIN * dot<HIDDEN>(compared[slot], output_weights.data());
            const float reluctance = seen.actions[slot] == DEPOT ? RELUCTANCE * seen.state_features[FREE] : 0;
            const float prior = -SHARPNESS * std::log(seen.legs[slot]) - reluctance;
            probs[slot] = prior + learned / (1 + std::abs(learned) / BOUND);
        }
        softmax(probs, seen.count);
    }

private:
    using Rows = float[SLOTS][HIDDEN];

    Linear embed;
    Linear origin;
    Linear destination;
    Linear state;
    Linear action;
    Linear rivals;
    Linear compare;
    LayerNorm norm;
    Floats output_weights;
    std::vector<EncoderLayer> layers;

    // Each action on its own.
    void embed_actions(const Encoded& encoded, const Observation& seen, Rows& hidden) const {
        float context[HIDDEN];
        std::copy_n(&encoded.origins[size_t(seen.current) * HIDDEN], HIDDEN, context);
        state.add(seen.state_features, context);
        for (int slot = 0; slot < seen.count; ++slot) {
            const float* place = &encoded.destinations[size_t(seen.actions[slot]) * HIDDEN];
            for (int i = 0; i < HIDDEN; i += LANES)
                store_lanes(hidden[slot] + i, load_lanes(context + i) + load_lanes(place + i));
        }
        action.add(seen.action_features[0], hidden[0], seen.count);
        relu(hidden[0], seen.count * HIDDEN);
    }

    // Each action beside the mean of all, in which the nearer ones weigh more.
    void compare_actions(const Observation& seen, const Rows& hidden, Rows& compared) const {
        float total_nearness = 0;
        for (int slot = 0; slot < seen.count; ++slot) total_nearness += 1 / seen.legs[slot];
        float mean[HIDDEN] = {};
        for (int slot = 0; slot < seen.count; ++slot) {
            const float share = 1 / (seen.legs[slot] * total_nearness);
            for (int i = 0; i < HIDDEN; i += LANES)
                store_lanes(mean + i, load_lanes(mean + i) + load_lanes(hidden[slot] + i) * share);
        }
        float competition[HIDDEN] = {};
        rivals.add(mean, competition);
        for (int slot = 0; slot < seen.count; ++slot) std::copy_n(competition, HIDDEN, compared[slot]);
        compare.add(hidden[0], compared[0], seen.count);
        relu(compared[0], seen.count * HIDDEN);
    }
};

}  // namespace next_node
