// Reads a Python `Graph`.
#pragma once

#include "bindings/arrays.hpp"
#include "merge/graph.hpp"

inline Graph view_graph(const py::handle& source) {
    const auto shape = [&](const char* name, int axis) { return int(source.attr(name).cast<py::array>().shape(axis)); };
    Graph graph;
    graph.places = shape("neighbours", 0);
    graph.width = shape("neighbours", 1);
    graph.dense = shape("legs", 0) > 0;
    graph.tour = source.attr("tour").cast<bool>();
    graph.capacity = source.attr("capacity").cast<int64_t>();
    graph.quantum = source.attr("quantum").cast<float>();
    graph.points = field<float>(source, "points");
    graph.legs = field<float>(source, "legs");
    graph.spans = field<float>(source, "spans");
    graph.outward = field<float>(source, "outward");
    graph.homeward = field<float>(source, "homeward");
    graph.radius = field<float>(source, "radius");
    graph.spacing = field<float>(source, "spacing");
    graph.reaches = field<float>(source, "reaches");
    graph.neighbours = field<int32_t>(source, "neighbours");
    graph.demands = field<int64_t>(source, "demands");
    return graph;
}
