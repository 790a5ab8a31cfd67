// From a plan's coordinates to places on the map.

import { L } from "./leaflet.js";

/** Plane coordinates are laid on the equator, in a square so small that the map does not distort it. */
const PLANE_DEGREES = 0.2;

/** A function from a position of this plan, east first, to a Leaflet `LatLng`. */
export function projectionFor(plan) {
  const [depot] = plan.depots;
  if (plan.axes[0] === "lon") {
    const besideDepot = (lon) => depot[0] + ((lon - depot[0] + 540) % 360) - 180; // in one piece across the date line
    return ([lon, lat]) => L.latLng(lat, besideDepot(lon));
  }
  const positions = [...plan.depots, ...plan.stops.map((stop) => stop.at)];
  const reach = positions.reduce((most, [x, y]) => Math.max(most, Math.abs(x - depot[0]), Math.abs(y - depot[1])), 0);
  const scale = PLANE_DEGREES / 2 / (reach || 1);
  return ([x, y]) => L.latLng((y - depot[1]) * scale, (x - depot[0]) * scale);
}
