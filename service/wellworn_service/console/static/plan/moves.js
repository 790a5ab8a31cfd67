// What moving a stop does to a plan's routes. A route's position may also be past the end: that of an idle vehicle.

import { NO_ROUTE } from "./plan.js";

/** The stops of a route, without this one. */
export const othersOn = (plan, route, stop) => (plan.routes[route]?.stops ?? []).filter((other) => other !== stop);

/** After how many of the route's other stops this one adds least, as the crow flies. Without a map: after all. */
export function shortestDetour(plan, route, stop) {
  const others = othersOn(plan, route, stop);
  if (!plan.hasMap || others.length === 0) return others.length;
  const { path, returns } = plan.routes[route];
  const squeeze = plan.axes[0] === "lon" ? Math.cos((stop.at[1] * Math.PI) / 180) : 1;
  const length = (from, to) => (to ? Math.hypot((from[0] - to[0]) * squeeze, from[1] - to[1]) : 0);
  const places = [path[0], ...others.map((other) => other.at), returns ? path.at(-1) : null];
  const detours = places.slice(1).map((next, at) => length(places[at], stop.at) + length(stop.at, next) - length(places[at], next));
  return detours.indexOf(Math.min(...detours));
}

/**
 * The routes as `/check` takes them, once the stop is on `route`: ahead of the stop `before`, last if that is null,
 * and where it adds least if that is not given.
 */
export function routesAfterMove(plan, stop, { route, before }) {
  const vehicles = [...plan.routes, ...plan.idle];
  const trips = vehicles.map((vehicle) => tripsOf(vehicle).map((trip) => trip.filter((other) => other !== stop)));
  if (route !== NO_ROUTE) {
    const next = before === undefined ? othersOn(plan, route, stop)[shortestDetour(plan, route, stop)] : before;
    const trip = trips[route].find((each) => each.includes(next)) ?? trips[route].at(-1);
    trip.splice(next ? trip.indexOf(next) : trip.length, 0, stop);
  }
  return vehicles.map((vehicle, at) => routeOf(vehicle, trips[at])).filter(({ stops }) => stops.length > 0);
}

/** A route's stops, cut where it goes back to reload. */
function tripsOf({ stops = [], pauses = [] }) {
  const reloads = pauses.filter((pause) => pause.kind === "reload").map((pause) => pause.after);
  return [0, ...reloads].map((first, at) => stops.slice(first, reloads[at]));
}

function routeOf({ vehicle, unit }, trips) {
  const stops = [];
  const reloads = [];
  for (const trip of trips.filter((each) => each.length > 0)) {
    if (stops.length > 0) reloads.push(stops.length);
    stops.push(...trip.map((stop) => stop.id));
  }
  return { ...(vehicle === null ? {} : { vehicle, unit }), stops, reloads };
}
