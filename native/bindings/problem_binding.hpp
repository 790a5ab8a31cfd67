// Reads a Python `ProblemData`, whose arrays must outlive the result.
#pragma once

#include <pybind11/stl.h>

#include <utility>
#include <vector>

#include "bindings/arrays.hpp"
#include "search/problem_data.hpp"

namespace search {

inline std::vector<Window> read_windows(const py::handle& spans) {
    std::vector<Window> windows;
    for (const auto& [opens, closes] : spans.cast<std::vector<std::pair<double, double>>>()) {
        windows.push_back({opens, closes});
    }
    return windows;
}

inline Roads read_roads(const py::handle& source) {
    Roads roads;
    roads.kind = Roads::Kind(value_of<int>(source, "kind"));
    roads.places = value_of<size_t>(source, "places");
    roads.points = optional_field<double>(source, "points");
    roads.lengths = optional_field<double>(source, "lengths");
    roads.durations = optional_field<double>(source, "durations");
    roads.tolls = optional_field<double>(source, "tolls");
    roads.speed = value_of<double>(source, "speed");
    return roads;
}

inline Break read_break(const py::handle& source) {
    return {value_of<double>(source, "duration"), read_windows(source.attr("windows")),
            value_of<bool>(source, "always"), value_of<std::vector<Load>>(source, "max_load")};
}

inline Prices read_prices(const py::handle& source) {
    Prices prices;
    prices.fixed_cost = value_of<double>(source, "fixed");
    prices.distance_cost = value_of<double>(source, "distance");
    prices.driving_cost = value_of<double>(source, "driving");
    prices.visit_cost = value_of<double>(source, "visit");
    prices.time_cost = value_of<double>(source, "time");
    prices.usual_time_cost = prices.highest_time_cost = prices.time_cost;
    for (const auto& [after, price] : value_of<std::vector<std::pair<double, double>>>(source, "pay_rises")) {
        prices.pay_rises.push_back({after, price});
        prices.highest_time_cost += price;
        if (prices.usual_time_cost == 0) prices.usual_time_cost = price;
    }
    return prices;
}

inline std::shared_ptr<const SparsePrices> read_sparse_prices(const py::handle& source) {
    if (source.is_none()) return nullptr;
    const size_t cells = extent(source, "rows", 0);
    const int64_t* rows = field<int64_t>(source, "rows");
    const int64_t* columns = field<int64_t>(source, "columns");
    const double* changes = field<double>(source, "changes");
    auto prices = std::make_shared<SparsePrices>(field<double>(source, "usual"), cells);
    for (size_t cell = 0; cell < cells; ++cell) prices->add(int(rows[cell]), int(columns[cell]), changes[cell]);
    return prices;
}

inline VehicleType read_vehicle(const py::handle& source) {
    VehicleType vehicle;
    static_cast<Prices&>(vehicle) = read_prices(source.attr("prices"));
    vehicle.price_column = value_of<int>(source, "price_column");
    vehicle.depot = value_of<int>(source, "depot");
    vehicle.outset = value_of<int>(source, "outset");
    vehicle.start = value_of<int>(source, "start");
    vehicle.end = value_of<int>(source, "end");
    const py::object roads = source.attr("roads");
    vehicle.roads = read_roads(roads);
    vehicle.services = field<double>(roads, "services");
    vehicle.setups = field<double>(roads, "setups");
    vehicle.speed_factor = value_of<double>(source, "speed_factor");
    vehicle.capacity = value_of<std::vector<Load>>(source, "capacity");
    const auto [opens, closes] = value_of<std::pair<double, double>>(source, "shift");
    vehicle.shift = {opens, closes};
    vehicle.max_distance = value_of<double>(source, "max_distance");
    vehicle.max_duration = value_of<double>(source, "max_duration");
    vehicle.stated_max_duration = value_of<double>(source, "stated_max_duration");
    vehicle.max_driving = value_of<double>(source, "max_driving");
    vehicle.max_stops = value_of<int>(source, "max_stops");
    vehicle.max_trips = value_of<int>(source, "max_trips");
    vehicle.reload_time = value_of<double>(source, "reload_time");
    for (const py::handle& rest : source.attr("breaks")) vehicle.breaks.push_back(read_break(rest));
    double latest_end = ENDLESS;
    for (auto rest = vehicle.breaks.rbegin(); rest != vehicle.breaks.rend(); ++rest) {
        rest->put_off_until = std::min(rest->windows.front().closes, latest_end - rest->duration);
        latest_end = rest->put_off_until;
    }
    vehicle.minds_duration = value_of<bool>(source, "minds_duration");
    return vehicle;
}

inline void read_stops(const py::handle& source, ProblemData& data) {
    const double* windows = field<double>(source, "windows");
    const double* dues = field<double>(source, "dues");
    const double* late_costs = field<double>(source, "late_costs");
    const double* releases = field<double>(source, "releases");
    const int64_t* ranks = field<int64_t>(source, "ranks");
    const int64_t* weights = field<int64_t>(source, "weights");
    const int64_t* accesses = field<int64_t>(source, "accesses");
    const int64_t* goods = field<int64_t>(source, "goods");
    const double* skip_costs = field<double>(source, "skip_costs");
    data.stops.resize(data.size + 1);
    for (int place = 1; place <= data.size; ++place) {
        Stop& stop = data.stops[place];
        stop.window = {windows[2 * place], windows[2 * place + 1]};
        stop.demand = data.demand(place)[0];
        stop.due = dues[place];
        stop.late_cost = late_costs[place];
        stop.release = releases[place];
        stop.rank = int(ranks[place]);
        stop.weight = weights[place];
        stop.access = int(accesses[place]);
        stop.goods = Goods(goods[place]);
        stop.skip_cost = skip_costs[place];
        data.has_optional_orders |= stop.is_optional();
    }
    for (const auto& [place, spans] : value_of<py::dict>(source, "several_windows")) {
        data.stops.at(place.cast<int>()).windows = read_windows(spans);
    }
    for (const auto& [delivery, pickup] : value_of<py::dict>(source, "pickups")) {
        data.stops.at(delivery.cast<int>()).pickup = pickup.cast<int>();
        data.stops.at(pickup.cast<int>()).delivery = delivery.cast<int>();
    }
    for (int place : value_of<std::vector<int>>(source, "kept")) data.stops.at(place).is_kept = true;
    for (int place : value_of<std::vector<int>>(source, "leading")) data.stops.at(place).is_leading = true;
}

inline void read_fleet(const py::handle& source, ProblemData& data) {
    const auto counts = value_of<std::vector<int>>(source, "counts");
    const double closed_road_cost = value_of<double>(source, "closed_road_cost");
    for (const py::handle& vehicle : source.attr("types")) {
        data.vehicles.push_back(read_vehicle(vehicle));
        data.vehicles.back().count = counts.at(data.vehicles.size() - 1);
        data.vehicles.back().closed_road_cost = closed_road_cost;
        data.vehicles.back().leg_prices = data.leg_prices.get();
        data.vehicles.back().visit_prices = data.visit_prices.get();
    }
    data.has_closed_roads = closed_road_cost > 0;
    data.admitted = value_of<std::vector<std::vector<int>>>(source, "admitted");
    data.is_admitted.resize(data.admitted.size() * data.vehicles.size());
    for (size_t access = 0; access < data.admitted.size(); ++access) {
        for (int type : data.admitted[access]) data.is_admitted[access * data.vehicles.size() + type] = true;
    }
}

inline void read_earlier_routes(const py::handle& source, ProblemData& data) {
    for (const auto& [vehicle, stops] : source.cast<std::vector<std::pair<int, std::vector<int>>>>()) {
        for (int stop : stops) data.stops.at(stop).earlier_route = int(data.earlier_routes.size());
        data.earlier_routes.push_back({vehicle, int(stops.size())});
    }
}

inline ProblemData read_problem(const py::handle& source) {
    ProblemData data;
    data.size = value_of<int>(source, "size");
    data.dimensions = int(extent(source, "demands", 1));
    data.demands = field<Load>(source, "demands");
    data.collects = optional_field<Load>(source, "collects");
    data.sites = optional_field<int64_t>(source, "sites");
    data.time_tolerance = value_of<double>(source, "time_tolerance");
    data.lateness_weight = value_of<double>(source, "lateness_weight");
    data.leg_prices = read_sparse_prices(source.attr("preferences").attr("legs"));
    data.visit_prices = read_sparse_prices(source.attr("preferences").attr("visits"));
    data.traffic.changes = value_of<std::vector<double>>(source.attr("traffic"), "changes");
    data.traffic.factors = value_of<std::vector<double>>(source.attr("traffic"), "factors");
    read_stops(source.attr("stops"), data);
    read_fleet(source.attr("fleet"), data);
    read_earlier_routes(source.attr("earlier_routes"), data);
    const py::object rules = source.attr("rules");
    data.balances = value_of<bool>(rules, "balances");
    data.has_windows = value_of<bool>(rules, "has_windows");
    data.has_pairs = value_of<bool>(rules, "has_pairs");
    data.has_setups = value_of<bool>(rules, "has_setups");
    data.has_releases = value_of<bool>(rules, "has_releases");
    data.limits_break_loads = value_of<bool>(rules, "limits_break_loads");
    data.has_changing_loads = value_of<bool>(rules, "has_changing_loads");
    data.needs_timetable = value_of<bool>(rules, "needs_timetable");
    data.fits_a_clock = value_of<bool>(rules, "fits_a_clock");
    data.has_alike_fleet = value_of<bool>(source, "has_alike_fleet");
    data.has_simple_fleet = value_of<bool>(source, "has_simple_fleet");
    return data;
}

}  // namespace search
