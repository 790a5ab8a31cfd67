// Rollouts of the next-node policy. The rules and features are those of policies/next_node/features.py, which explains them.
#pragma once

#include <cstdint>
#include <optional>

#include "next_node/next_node_network.hpp"

namespace next_node {
namespace {

constexpr int WATCHED = 8, NO_ACTION = -1;
constexpr double FLOOR = 0.05;
constexpr float LEAST_DRAW = 1e-12f;

float contrast(float a, float b) {
    return (a - b) / (a + b);
}

// A view of `wellworn.policies.next_node.layout.Layout`, which documents the fields and owns the memory.
struct Layout : Neighbourhoods {
    bool tabled, reloads;
    int64_t capacity;
    const float* table;
    const double* points;
    const int64_t* demands;
    Floats loads, home;

    explicit Layout(const py::handle& source) {
        places = py::len(source.attr("demands"));
        listed = source.attr("nearest").cast<py::array>().shape(1);
        tabled = py::len(source.attr("table")) > 0;
        reloads = source.attr("reloads").cast<bool>();
        capacity = source.attr("capacity").cast<int64_t>();
        table = field<float>(source, "table");
        points = field<double>(source, "points");
        demands = field<int64_t>(source, "demands");
        nearest = field<int32_t>(source, "nearest");
        neighbour_legs = field<float>(source, "neighbour_legs");
        node_features = field<float>(source, "node_features");
        edge_features = field<float>(source, "edge_features");
        for (size_t place = 0; place < places; place++) {
            if (demands[place] > capacity) throw py::value_error("a demand is above the capacity");
            loads.push_back(share(demands[place]));
            home.push_back(leg(place, 0));
        }
    }

    float share(int64_t demand) const { return float(demand) / float(capacity); }

    float leg(size_t from, size_t to) const {
        if (tabled) return table[from * places + to];
        const double *a = &points[3 * from], *b = &points[3 * to];
        const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
        return float(std::sqrt(x * x + y * y + z * z) + FLOOR);
    }
};

// A partial plan.
class State {
public:
    explicit State(const Layout& layout)
        : layout_(layout), room_(layout.capacity), waiting_(layout.places, 1), waiting_count_(layout.places - 1) {
        waiting_[0] = 0;
        for (float load : layout.loads) waiting_load_ += load;
    }

    bool finished() const { return waiting_count_ == 0; }

    void advance(int place) {
        if (current_ == 0 || place == 0) first_ = place;
        previous_ = current_;
        current_ = place;
        room_ = place ? room_ - layout_.demands[place] : layout_.capacity;
        waiting_[place] = 0;
        waiting_count_ -= place != 0;
        waiting_load_ -= layout_.loads[place];
    }

    void observe(Observation& seen) const {
        seen.current = current_;
        seen.count = nearest_feasible(seen.actions);
        if (layout_.reloads && current_) seen.actions[seen.count++] = 0;
        for (int s = 0; s < seen.count; s++) seen.legs[s] = layout_.leg(current_, seen.actions[s]);

        const float free = layout_.share(room_), count = waiting_count_;
        float* state = seen.state_features;
        state[0] = free;
        state[1] = count / layout_.places;
        state[2] = contrast(count, CANDIDATES);
        state[3] = contrast(waiting_load_ + 0.05, free + 0.05f);
        state[4] = current_ == 0;
        for (int s = 0; s < seen.count; s++) describe(seen, s);
    }

private:
    bool feasible(int place) const { return (waiting_[place] != 0) & (layout_.demands[place] <= room_); }

    // The list of nearest stops mostly holds enough of them; if not, all places are searched.
    int nearest_feasible(int* stops) const {
        const int32_t* list = &layout_.nearest[current_ * layout_.listed];
        const int wanted = std::min(CANDIDATES, waiting_count_);
        int count = 0;
        for (size_t k = 0; k < layout_.listed && count < wanted; k++) {
            stops[count] = list[k];
            count += feasible(list[k]);
        }
        if (count == wanted || layout_.places <= layout_.listed) return count;

        float legs[CANDIDATES];
        count = 0;
        for (size_t place = 1; place < layout_.places; place++) {
            if (!feasible(place)) continue;
            const float leg = layout_.leg(current_, place);
            if (count == CANDIDATES && leg >= legs[count - 1]) continue;
            int at = count < CANDIDATES ? count++ : count - 1;
            for (; at > 0 && legs[at - 1] > leg; at--) legs[at] = legs[at - 1], stops[at] = stops[at - 1];
            legs[at] = leg, stops[at] = place;
        }
        return count;
    }

    void describe(Observation& seen, int slot) const {
        const size_t place = seen.actions[slot];
        const float leg = seen.legs[slot];
        const auto heading = [&](float after, float before) { return std::clamp((after - before) / leg, -1.f, 1.f); };
        float strongest = 0, pull = 0, waiting = 0;
        for (int k = 0; k < WATCHED; k++) {
            const float waits = waiting_[layout_.nearest[place * layout_.listed + k]];
            const float one = waits / layout_.neighbour_legs[place * NEIGHBOURS + k];
            strongest = std::max(strongest, one), pull += one, waiting += waits;
        }
        float* features = seen.action_features[slot];
        features[0] = place == 0;
        features[1] = layout_.loads[place] / (seen.state_features[0] + 1e-3f);
        features[2] = contrast(leg, 2);
        features[3] = contrast(leg, seen.legs[0]);
        features[4] = contrast(leg, layout_.leg(seen.actions[0], place));
        features[5] = heading(layout_.home[place], layout_.home[current_]);
        features[6] = heading(layout_.leg(previous_, place), layout_.leg(previous_, current_));
        features[7] = heading(layout_.leg(first_, place), layout_.leg(first_, current_));
        features[8] = contrast(strongest * leg, 1);
        features[9] = contrast(pull * leg, 4);
        features[10] = waiting / WATCHED;
    }

    const Layout& layout_;
    int current_ = 0, previous_ = 0, first_ = 0;
    int64_t room_;
    Floats waiting_;  // [places], 1 or 0
    int waiting_count_;
    double waiting_load_ = 0;
};

// The first slot at which the cumulative probability reaches the draw.
int invert(const float* probs, int count, float draw) {
    float total = 0, cumulative = 0;
    for (int s = 0; s < count; s++) total += probs[s];
    const float wanted = std::clamp(draw, LEAST_DRAW, 1.f) * total;
    int slot = 0;
    while (slot < count - 1 && (cumulative += probs[slot]) < wanted) slot++;
    return slot;
}

// `noise`, `decisions` and `doubts` are [plans, draws].
VECTORISED void build_plans(const Network& network, const Layout& layout, const float* noise, size_t plans,
                            size_t draws, int32_t* decisions, float* doubts) {
    const Encoded encoded = network.encode(layout);
    std::fill_n(decisions, plans * draws, NO_ACTION);
    std::fill_n(doubts, plans * draws, 0.f);
    for (size_t row = 0; row < plans * draws; row += draws) {
        const bool greedy = noise[row] < 0;
        State state(layout);
        for (size_t at = row; !state.finished(); at++) {
            Observation seen;
            float probs[SLOTS] = {1};
            state.observe(seen);
            if (seen.count > 1) network.score(encoded, seen, probs);
            const int slot =
                greedy ? std::max_element(probs, probs + seen.count) - probs : invert(probs, seen.count, noise[at]);
            decisions[at] = seen.actions[slot];
            doubts[at] = 1 - probs[slot];
            state.advance(seen.actions[slot]);
        }
    }
}

py::tuple roll_out(const Network& network, const py::object& source, const Array<float>& noise) {
    const Layout layout(source);
    const size_t plans = noise.shape(0), draws = noise.shape(1);
    if (draws < std::max<size_t>(1, (layout.places - 1) * (layout.reloads ? 2 : 1)))
        throw py::value_error("the noise has too few draws");
    py::array_t<int32_t> decisions({plans, draws});
    py::array_t<float> doubts({plans, draws});
    {
        py::gil_scoped_release released;
        build_plans(network, layout, noise.data(), plans, draws, decisions.mutable_data(), doubts.mutable_data());
    }
    return py::make_tuple(decisions, doubts);
}

// What the policy sees at some steps of some plans, as the fields of `wellworn.policies.next_node.features.Observation`.
py::tuple observe_steps(const py::object& source, const Array<int32_t>& decisions, const Array<int32_t>& plans,
                        const Array<int32_t>& times) {
    const Layout layout(source);
    const size_t steps = plans.size();
    py::array_t<int64_t> current(steps);
    py::array_t<int64_t> actions({steps, size_t(SLOTS)});
    py::array_t<float> legs({steps, size_t(SLOTS)});
    py::array_t<float> state_features({steps, size_t(STATE_FEATURES)});
    py::array_t<float> action_features({steps, size_t(SLOTS), size_t(ACTION_FEATURES)});
    std::fill_n(actions.mutable_data(), actions.size(), NO_ACTION);
    std::fill_n(legs.mutable_data(), legs.size(), 1.f);
    std::fill_n(action_features.mutable_data(), action_features.size(), 0.f);

    std::optional<State> state;
    int time = 0;
    for (size_t step = 0; step < steps; step++) {
        const bool goes_on = step > 0 && plans.at(step) == plans.at(step - 1) && times.at(step) >= time;
        if (!goes_on) {
            state.emplace(layout);
            time = 0;
        }
        for (; time < times.at(step); time++) {
            const int place = decisions.at(plans.at(step), time);
            if (place < 0 || size_t(place) >= layout.places) throw py::value_error("a decision is not a place");
            state->advance(place);
        }
        Observation seen;
        state->observe(seen);
        current.mutable_at(step) = seen.current;
        std::copy_n(seen.state_features, STATE_FEATURES, state_features.mutable_data(step));
        for (int filled = 0; filled < seen.count; filled++) {
            const int slot = seen.actions[filled] == 0 ? SLOTS - 1 : filled;
            actions.mutable_at(step, slot) = seen.actions[filled];
            legs.mutable_at(step, slot) = seen.legs[filled];
            std::copy_n(seen.action_features[filled], ACTION_FEATURES, action_features.mutable_data(step, slot));
        }
    }
    return py::make_tuple(current, actions, legs, state_features, action_features);
}

}  // namespace
}  // namespace next_node

inline void bind_next_node(pybind11::module_& module) {
    py::class_<next_node::Network>(module, "NextNodeNetwork")
        .def(py::init<const py::dict&, int, int>(), py::arg("weights"), py::arg("width"), py::arg("layers"))
        .def("roll_out", &next_node::roll_out, py::arg("layout"), py::arg("noise"));
    module.def("next_node_observe", &next_node::observe_steps, py::arg("layout"), py::arg("decisions"),
               py::arg("plans"), py::arg("times"));
}
