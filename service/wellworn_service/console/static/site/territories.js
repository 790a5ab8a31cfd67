// The map of a site's customers, each in the colour of its usual vehicle.

import { byId, el, fill } from "../dom.js";
import { L } from "../plan/leaflet.js";
import { streetsLayer } from "../plan/map.js";
import { colour } from "../plan/plan.js";
import { projectionFor } from "../plan/projection.js";
import { counted, joined, share } from "../words.js";

const map = L.map("territories", { zoomControl: false, attributionControl: false, scrollWheelZoom: false, zoomSnap: 0.25, preferCanvas: true });
const drawing = L.layerGroup().addTo(map);

export function showTerritories(all) {
  const axes = all[0]?.lat === undefined ? ["x", "y"] : ["lon", "lat"];
  const customers = all.filter((each) => axes[0] in each).map((each) => ({ ...each, at: axes.map((axis) => each[axis]) }));
  const byVehicle = [...Map.groupBy(customers, (each) => each.vehicle)].sort(([first], [second]) => first.localeCompare(second, "en", { numeric: true }));
  const entry = ([vehicle, own], at) => el("li", { "--colour": colour(at) }, joined(vehicle || "no vehicle named", counted(own.length, "customer")));
  fill(byId("territories-legend"), byVehicle.map(entry));
  byId("territories").hidden = customers.length === 0;
  drawing.clearLayers();
  if (customers.length === 0) return;

  const project = projectionFor({ axes, depots: [customers[0].at], stops: customers });
  map.invalidateSize();
  map.fitBounds(customers.map(({ at }) => project(at)), { padding: [20, 20], maxZoom: 16, animate: false });
  if (axes[0] === "lon") streetsLayer()?.addTo(drawing);
  byVehicle.forEach(([, own], position) => {
    for (const { at, customer, vehicle, share: loyalty } of own) {
      const dot = L.circleMarker(project(at), { stroke: false, fillColor: colour(position), fillOpacity: 0.3 + 0.7 * loyalty, radius: 6 });
      dot.bindTooltip(() => el("span", {}, joined(customer, vehicle && `${vehicle} on ${share(loyalty)} of its visits`))).addTo(drawing);
    }
  });
}

new ResizeObserver(() => map.invalidateSize()).observe(byId("territories"));
