// A decision step of the start policy, and the ways to make one: by a network, or as an earlier run did.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "start/features.hpp"

namespace search {

constexpr int CLOSE_ROUTE = 0;  // any other action is the number of a stop
constexpr int MOST_ACTIONS = 10;
constexpr size_t START_FEATURE_COUNT = START_FEATURE_NAMES.size();

struct Action {
    int id = CLOSE_ROUTE;
    float prior = 0;  // a logit, to which the network adds its own
    StartFeatures features;
};

class Chooser {
public:
    virtual ~Chooser() = default;

    // Features take time, and are worked out only where they are read.
    virtual bool wants_features() const = 0;
    virtual bool is_done() const { return false; }

    // A position in `actions`.
    virtual size_t choose(const std::vector<Action>& actions) = 0;
};

inline size_t likeliest_by_prior(const std::vector<Action>& actions) {
    const auto is_less_likely = [](const Action& one, const Action& other) { return one.prior < other.prior; };
    return std::max_element(actions.begin(), actions.end(), is_less_likely) - actions.begin();
}

// Two hidden layers. Weights are [inputs, outputs], in arrays that Python owns.
struct StartNetwork {
    static constexpr size_t FIRST = 32;
    static constexpr size_t SECOND = 16;

    const float* first_weights = nullptr;
    const float* first_biases = nullptr;
    const float* second_weights = nullptr;
    const float* second_biases = nullptr;
    const float* last_weights = nullptr;

    float logit(const StartFeatures& features) const {
        std::array<float, START_FEATURE_COUNT> inputs;
        std::memcpy(inputs.data(), &features, sizeof inputs);
        const auto first = layer<FIRST>(inputs, first_weights, first_biases);
        const auto second = layer<SECOND>(first, second_weights, second_biases);
        float sum = 0;
        for (size_t unit = 0; unit < SECOND; ++unit) sum += second[unit] * last_weights[unit];
        return sum;
    }

private:
    using Four = float __attribute__((vector_size(16), aligned(4), may_alias));

    template <size_t OUTPUTS, size_t INPUTS>
    static std::array<float, OUTPUTS> layer(const std::array<float, INPUTS>& inputs, const float* weights,
                                            const float* biases) {
        constexpr size_t GROUPS = OUTPUTS / 4;
        Four sums[GROUPS];
        std::memcpy(sums, biases, sizeof sums);
        const Four* rows = reinterpret_cast<const Four*>(weights);
        for (size_t input = 0; input < INPUTS; ++input) {
#pragma GCC unroll 8
            for (size_t group = 0; group < GROUPS; ++group) sums[group] += inputs[input] * rows[input * GROUPS + group];
        }
        std::array<float, OUTPUTS> outputs;
        std::memcpy(outputs.data(), sums, sizeof sums);
        for (float& output : outputs) output = std::max(output, 0.0F);
        return outputs;
    }
};

// Without a network it follows the prior. Without noise it takes the likeliest action.
class PolicyChooser : public Chooser {
public:
    std::vector<int32_t> decisions;
    std::vector<float> doubts;  // one less the probability of each decision, if there is noise

    // `noise` has a uniform draw for each step.
    PolicyChooser(const StartNetwork* network, const float* noise) : network(network), noise(noise) {}

    bool wants_features() const override { return network != nullptr; }

    size_t choose(const std::vector<Action>& actions) override {
        PerAction logits{};
        const bool asks_network = network && actions.size() > 1;
        for (size_t k = 0; k < actions.size(); ++k) {
            logits[k] = actions[k].prior + (asks_network ? network->logit(actions[k].features) : 0);
        }
        const size_t likeliest = std::max_element(logits.begin(), logits.begin() + actions.size()) - logits.begin();
        const size_t chosen = noise ? sample(logits, actions.size(), logits[likeliest]) : likeliest;
        decisions.push_back(actions[chosen].id);
        return chosen;
    }

private:
    using PerAction = std::array<float, MOST_ACTIONS>;

    const StartNetwork* network;
    const float* noise;

    // Draws one of the first `count` actions, and notes the doubt about it.
    size_t sample(const PerAction& logits, size_t count, float highest) {
        PerAction odds{};
        float total = 0;
        for (size_t k = 0; k < count; ++k) {
            odds[k] = std::exp(logits[k] - highest);
            total += odds[k];
        }
        float draw = noise[decisions.size()] * total;
        size_t chosen = 0;
        while (chosen + 1 < count && draw >= odds[chosen]) {
            draw -= odds[chosen];
            ++chosen;
        }
        doubts.push_back(1 - odds[chosen] / total);
        return chosen;
    }
};

// Repeats decisions, and notes the actions at some of the steps. Where a decision is not offered, the prior decides.
class ReplayChooser : public Chooser {
public:
    std::vector<std::vector<Action>> observed;

    // `times` are rising.
    ReplayChooser(std::vector<int32_t> decisions, std::vector<int32_t> times)
        : decisions(std::move(decisions)), times(std::move(times)) {}

    bool wants_features() const override { return !is_done() && times[observed.size()] == now; }
    bool is_done() const override { return observed.size() == times.size(); }

    size_t choose(const std::vector<Action>& actions) override {
        while (wants_features()) observed.push_back(actions);
        const int32_t decision = size_t(now) < decisions.size() ? decisions[now] : -1;
        ++now;
        const auto found =
            std::find_if(actions.begin(), actions.end(), [&](const Action& each) { return each.id == decision; });
        return found == actions.end() ? likeliest_by_prior(actions) : found - actions.begin();
    }

private:
    const std::vector<int32_t> decisions;
    const std::vector<int32_t> times;
    int32_t now = 0;
};

}  // namespace search
