// Stop numbers and direction arrows. Only those that are in view and have room exist, so a large day stays quick.

import { el } from "../dom.js";
import { L } from "./leaflet.js";
import { NO_ROUTE } from "./plan.js";
import { selection } from "./selection.js";

const MARK_PIXELS = 20;
const MOST_SITES_TO_NUMBER = 200;
const MOST_MARKS = 400;
const LEAST_LEG_PIXELS = 44;
const ROAD_ARROW_EVERY_PIXELS = 90;

/** A marker whose element is centred on its place. */
export function pin(place, element) {
  const icon = L.divIcon({ html: element, className: "pin", iconSize: [0, 0] });
  return L.marker(place, { icon, interactive: false, keyboard: false });
}

/** Whether too many addresses are in view to tell them apart. */
export const isCrowded = (map, sites) => sitesInView(map, sites).length > MOST_SITES_TO_NUMBER;

function sitesInView(map, sites) {
  const view = map.getBounds();
  return sites.filter((site) => view.contains(site.place));
}

/** For the selected route, or for all routes once few enough stops are in view. The selected stop always has one. */
export function marksInView(map, { plan, project, sites, lines }) {
  const view = map.getBounds();
  const isWanted = (route) => route !== NO_ROUTE && [NO_ROUTE, route].includes(selection.route);
  const taken = [];
  const marks = [];
  const addIfRoom = (place, build) => {
    if (marks.length >= MOST_MARKS || !view.contains(place)) return;
    const point = map.latLngToLayerPoint(place);
    if (taken.some((other) => other.distanceTo(point) < MARK_PIXELS)) return;
    taken.push(point);
    marks.push(pin(place, build()));
  };

  if (selection.stop) addIfRoom(project(selection.stop.at), () => stopNumber(selection.stop));
  if (selection.route === NO_ROUTE && isCrowded(map, sites)) return marks;
  taken.push(...plan.depots.map((depot) => map.latLngToLayerPoint(project(depot))));
  for (const { stops, place } of sitesInView(map, sites)) {
    const stop = stops.find((each) => isWanted(each.route));
    if (stop) addIfRoom(place, () => stopNumber(stop));
  }
  plan.routes.forEach((route, position) => {
    if (!isWanted(position)) return;
    const points = lines[position][0].getLatLngs().map((place) => map.project(place));
    for (const { point, angle } of arrowsAlong(points, Boolean(route.line))) {
      addIfRoom(map.unproject(point), () => el("span", { class: "arrow", "--colour": route.colour, "--angle": `${angle}rad` }));
    }
  });
  return marks;
}

/** An address with several orders says how many. */
function stopNumber(stop) {
  const isLeftOut = stop.route === NO_ROUTE;
  const attributes = {
    class: stop === selection.stop ? "stop-number selected" : "stop-number",
    "--colour": isLeftOut ? "var(--bad)" : stop.colour,
    "data-orders": stop.site.length > 1 && `×${stop.site.length}`,
  };
  return el("span", attributes, isLeftOut ? "!" : String(stop.number));
}

/** In the middle of each leg that is long enough. A road has many short pieces, so it gets one every so often. */
function* arrowsAlong(points, followsRoads) {
  let pixelsSinceArrow = 0;
  for (let at = 1; at < points.length; at++) {
    const [from, to] = [points[at - 1], points[at]];
    const pixels = from.distanceTo(to);
    pixelsSinceArrow += pixels;
    if (pixels >= LEAST_LEG_PIXELS || (followsRoads && pixelsSinceArrow >= ROAD_ARROW_EVERY_PIXELS)) {
      pixelsSinceArrow = 0;
      yield { point: from.add(to).divideBy(2), angle: Math.atan2(to.y - from.y, to.x - from.x) };
    }
  }
}
