// A tour with one leg cut: a path from a loose end to an anchor.
#pragma once

#include <algorithm>
#include <vector>

#include "tour/tour.hpp"

namespace tour {

// It is a list of the tour's pieces, so a change costs the same at any size, and leaves the tour as it is.
class Path {
public:
    // A node in the path. Only legs of the tour can be cut, and not those that the path has added.
    struct Spot {
        int index;
        int onward;  // The node's side, in the tour, that faces the anchor.
        bool can_cut_before;
        bool can_cut_after;
    };

    void begin(const Tour& whole, End anchor) {
        tour = &whole;
        side = anchor.side;
        origin = whole.positions[whole.beside(anchor.node, side)];
        pieces.assign(1, {0, whole.size(), false});
    }

    Spot find(int node) const {
        const int ahead = tour->positions[node] - origin;
        const int rank = tour->wrapped(side == AHEAD ? ahead : -ahead);
        int before = 0;
        const Piece* piece = pieces.data();
        for (; unsigned(rank - piece->lowest) >= unsigned(piece->count); ++piece) before += piece->count;
        const int offset = piece->is_reversed ? piece->lowest + piece->count - 1 - rank : rank - piece->lowest;
        return {before + offset, side ^ piece->is_reversed, offset > 0, offset < piece->count - 1};
    }

    void reverse(int begin, int end) {
        const int first = split(begin);
        const int last = split(end);
        std::reverse(pieces.begin() + first, pieces.begin() + last);
        for (int piece = first; piece < last; ++piece) pieces[piece].is_reversed ^= true;
    }

private:
    // A node's rank is its index in the path as that began.
    struct Piece {
        int lowest;
        int count;
        bool is_reversed;
    };

    const Tour* tour = nullptr;
    int side = AHEAD;
    int origin = 0;
    std::vector<Piece> pieces;

    // The number of the piece that now begins at this index.
    int split(int index) {
        int number = 0;
        for (; index >= pieces[number].count; ++number) index -= pieces[number].count;
        if (index == 0) return number;
        Piece& front = pieces[number];
        Piece back = front;
        front.count = index;
        back.count -= index;
        if (front.is_reversed) {
            front.lowest += back.count;
        } else {
            back.lowest += front.count;
        }
        pieces.insert(pieces.begin() + number + 1, back);
        return number + 1;
    }
};

}  // namespace tour
