// An array whose changes can be taken back, in time that depends only on how many there were.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace search {

template <class Value>
class Journal {
public:
    using Change = std::pair<int, Value>;  // a position, and what it held before

    size_t size() const { return entries.size(); }
    void grow(size_t size, const Value& value = {}) { entries.resize(size, {value, 0}); }

    const Value& operator[](int position) const { return entries[position].value; }

    Value& edit(int position) {
        Entry& entry = entries[position];
        if (entry.saved_in != transaction) save(position);
        return entry.value;
    }

    // Since the last commit.
    const std::vector<Change>& changes() const { return saved; }

    void commit() {
        saved.clear();
        ++transaction;
    }

    void undo() {
        for (const auto& [position, value] : saved) entries[position].value = value;
        commit();
    }

private:
    struct Entry {
        Value value;
        uint64_t saved_in;
    };

    std::vector<Entry> entries;
    std::vector<Change> saved;
    uint64_t transaction = 1;

    void save(int position) {
        entries[position].saved_in = transaction;
        saved.emplace_back(position, entries[position].value);
    }
};

}  // namespace search
