// The orders that a plan leaves out, and for how long each has been left out so far.
#pragma once

#include <algorithm>
#include <vector>

#include "search/problem_data.hpp"

namespace search {

class Waiting {
public:
    // What the iteration under way would change.
    std::vector<int> dropped;
    std::vector<int> served;

    Waiting(const ProblemData& data, const std::vector<int>& orders) : data(data), entries(data.size + 1) {
        dropped = orders;
        commit();
    }

    const std::vector<int>& missing() const { return lists[0]; }
    const std::vector<int>& skipped() const { return lists[1]; }  // optional ones
    bool has(int order) const { return entries[order].position != NONE; }
    bool would_change_missing() const { return required_in(dropped) + required_in(served) > 0; }
    size_t missing_after() const { return missing().size() + required_in(dropped) - required_in(served); }

    std::vector<int> all() const {
        std::vector<int> orders = missing();
        orders.insert(orders.end(), skipped().begin(), skipped().end());
        return orders;
    }

    long absence(int order) const { return entries[order].absence + (has(order) ? now - entries[order].since : 0); }

    // Whether, at the highest rank that it touches, the change leaves out orders that have been easier to serve.
    bool would_ease() const {
        int rank = 0;
        for (int order : served) rank = std::max(rank, data.stops[order].rank);
        double relief = 0;
        for (int order : served) relief += data.stops[order].rank == rank ? hardship(order) : 0;
        for (int order : dropped) {
            if (data.stops[order].rank > rank) return false;
            relief -= data.stops[order].rank == rank ? hardship(order) : 0;
        }
        return relief > 0;
    }

    void commit() {
        for (int order : served) {
            std::vector<int>& members = lists[data.stops[order].is_optional()];
            Entry& entry = entries[order];
            entry.absence = absence(order);
            entries[members.back()].position = entry.position;
            members[entry.position] = members.back();
            members.pop_back();
            entry.position = NONE;
        }
        for (int order : dropped) {
            std::vector<int>& members = lists[data.stops[order].is_optional()];
            entries[order].position = int(members.size());
            entries[order].since = now;
            members.push_back(order);
        }
        undo();
    }

    void undo() {
        dropped.clear();
        served.clear();
        ++now;
    }

private:
    struct Entry {
        int position = NONE;
        long absence = 0;  // in iterations, before `since`
        long since = 0;
    };

    const ProblemData& data;
    std::vector<Entry> entries;
    std::vector<int> lists[2];
    long now = 0;

    size_t required_in(const std::vector<int>& orders) const {
        return std::count_if(orders.begin(), orders.end(), [&](int order) { return !data.stops[order].is_optional(); });
    }

    double hardship(int order) const { return double(1 + absence(order)) * double(data.stops[order].weight); }
};

}  // namespace search
