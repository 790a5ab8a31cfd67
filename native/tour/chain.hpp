// The search for a chain of exchanged legs that shortens a tour, after Lin and Kernighan (1973).
#pragma once

#include "tour/meter.hpp"
#include "tour/neighbours.hpp"
#include "tour/path.hpp"

namespace tour {

// Each link of a chain adds two legs and cuts two, which leaves a path with a new loose end. All links are tried. If
// none closes to a shorter tour, the chain goes on with the one that has gained most. Where lengths differ by
// direction, only the link that reverses nothing is used.
class Chain {
public:
    Cycle cycle;

    Chain(const Map& map, const Neighbours& neighbours, Meter& meter)
        : map(map), neighbours(neighbours), meter(meter) {}

    // Whether it found a `cycle` that shortens the tour, and begins with the leg at this end.
    bool find(const Tour& whole, End end) {
        tour = &whole;
        anchor = end;
        path.begin(whole, anchor);
        cycle.assign({anchor.node, whole.beside(anchor.node, anchor.side)});
        double gain = whole.leg(anchor.node, anchor.side);
        for (int links = 0; links < MOST_LINKS; ++links) {
            best.gain = 0;
            if (closes(gain)) return true;
            if (best.gain == 0) break;
            take(best);
            gain = best.gain;
        }
        return false;
    }

private:
    static constexpr int MOST_LINKS = 8;

    // The leg that is cut to make room for a new one.
    struct Cut {
        int joined;
        int freed;
        int index;      // The number of nodes before it in the path.
        bool is_after;  // Whether the freed node comes after the joined one.
    };

    struct Link {
        Cut first;
        Cut second;
        double gain;
    };

    const Map& map;
    const Neighbours& neighbours;
    Meter& meter;
    const Tour* tour = nullptr;
    End anchor{};
    Path path;
    Link best{};

    bool is_shorter(int loose, double gain) const {
        return gain - map.length(anchor.node, anchor.side, loose) > map.tolerance;
    }

    bool closes(double gain) {
        const int loose = cycle.back();
        for (const auto& [length, joined] : neighbours.of(loose, 1 - anchor.side)) {
            if (length >= gain) break;
            meter.count(2);
            const Path::Spot spot = path.find(joined);
            if (is_leg(loose, joined) || (spot.index == 1 && !map.is_directed)) continue;
            for (const bool is_after : {false, true}) {
                const bool can_cut = is_after ? spot.can_cut_after : spot.can_cut_before && !map.is_directed;
                if (!can_cut) continue;
                const int side = is_after ? spot.onward : 1 - spot.onward;
                const Cut first{joined, tour->beside(joined, side), spot.index + is_after, is_after};
                const double gained = gain - length + tour->leg(joined, side);
                if (!is_after && is_shorter(first.freed, gained)) {
                    extend(first);
                    return true;
                }
                if (closes_after(first, gained)) return true;
            }
        }
        return false;
    }

    // A first cut after the joined node leaves a loop, which the second must open.
    bool closes_after(const Cut& first, double gain) {
        for (const auto& [length, joined] : neighbours.of(first.freed, 1 - anchor.side)) {
            if (length >= gain) break;
            meter.count(1);
            if (is_leg(first.freed, joined)) continue;
            const Path::Spot spot = path.find(joined);
            const bool is_in_front = spot.index < first.index;
            const bool is_useless = first.is_after ? !is_in_front : spot.index == first.index - 2;
            if (is_useless) continue;
            const bool may_cut_before = first.is_after ? !map.is_directed : !is_in_front;
            for (const bool is_after : {false, true}) {
                const bool can_cut =
                    is_after ? spot.can_cut_after && is_in_front : spot.can_cut_before && may_cut_before;
                if (!can_cut) continue;
                const int side = is_after ? spot.onward : 1 - spot.onward;
                const Cut second{joined, tour->beside(joined, side), spot.index + is_after, is_after};
                const double gained = gain - length + tour->leg(joined, side);
                if (is_shorter(second.freed, gained)) {
                    extend(first);
                    extend(second);
                    return true;
                }
                if (gained > best.gain) best = {first, second, gained};
            }
        }
        return false;
    }

    // A leg of the tour is in the path already, or has just been cut.
    bool is_leg(int loose, int joined) const { return tour->has_leg(map, {loose, 1 - anchor.side}, joined); }

    void extend(const Cut& cut) { cycle.insert(cycle.end(), {cut.joined, cut.freed}); }

    void take(const Link& link) {
        const int first = link.first.index;
        const int second = link.second.index;
        extend(link.first);
        extend(link.second);
        meter.count(4);
        if (link.first.is_after) {
            path.reverse(0, second);
            path.reverse(second, first);
            if (link.second.is_after) path.reverse(0, first);
        } else {
            path.reverse(0, first);
            path.reverse(0, second < first ? first - second : second);
        }
    }
};

}  // namespace tour
