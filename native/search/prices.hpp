// What a route costs, and the prices that only lead the search.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace search {

// Each second of a route's duration past `after` costs `price` more.
struct PayRise {
    double after = 0;
    double price = 0;
};

struct Prices {
    double fixed_cost = 0;
    double distance_cost = 1;
    double driving_cost = 0;  // of a second on the road
    double visit_cost = 0;    // of a second at a stop
    double time_cost = 0;     // of the first second of the route, whatever it is spent on
    std::vector<PayRise> pay_rises;

    // These follow from the others.
    double usual_time_cost = 0;  // of the first second that costs anything
    double highest_time_cost = 0;

    double pay(double duration) const {
        double sum = time_cost * duration;
        for (const PayRise& rise : pay_rises) sum += rise.price * std::max(0.0, duration - rise.after);
        return sum;
    }

    // The least that a change of the duration adds.
    double least_pay(double longer_by) const { return longer_by * (longer_by > 0 ? time_cost : highest_time_cost); }
};

// A table in which most cells of a row are equal. The others are hashed.
class SparsePrices {
public:
    SparsePrices(const double* usual, size_t cells) : usual(usual) {
        while (size_t(1) << bits < 3 * cells) ++bits;
        slots.resize(size_t(1) << bits);
    }

    void add(int row, int column, double change) {
        Slot& slot = slots[slot_of(key_of(row, column))];
        slot.key = key_of(row, column);
        slot.change += change;
    }

    double at(int row, int column) const { return usual[row] + slots[slot_of(key_of(row, column))].change; }

private:
    static constexpr uint64_t EMPTY = ~uint64_t(0);

    struct Slot {
        uint64_t key = EMPTY;
        double change = 0;
    };

    const double* usual;  // by row
    int bits = 1;
    std::vector<Slot> slots;

    static uint64_t key_of(int row, int column) { return uint64_t(row) << 32 | uint32_t(column); }

    // The key's own slot, or else an empty one.
    size_t slot_of(uint64_t key) const {
        size_t slot = (key * 0x9E3779B97F4A7C15) >> (64 - bits);
        while (slots[slot].key != key && slots[slot].key != EMPTY) slot = (slot + 1) & (slots.size() - 1);
        return slot;
    }
};

}  // namespace search
