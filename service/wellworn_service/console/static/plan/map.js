// The map: a line for each route, a dot for each address, and streets behind them if the operator has a tile server.

import { byId, el, say } from "../dom.js";
import { joined } from "../words.js";
import { L } from "./leaflet.js";
import { isCrowded, marksInView, pin } from "./map-marks.js";
import { NO_ROUTE } from "./plan.js";
import { projectionFor } from "./projection.js";
import { onSelection, selectRoute, selectStop, selection } from "./selection.js";

const REACH_PIXELS = 16;
/** The zoom buttons are on the right. */
const FITTING = { paddingTopLeft: [28, 28], paddingBottomRight: [68, 28], maxZoom: 17, animate: false };
const UNASSIGNED_COLOUR = "#e0402f";
const MOST_LARGE_DOTS = 800;
const MOST_NAMES_IN_TIP = 5;

const map = L.map("map", { zoomControl: false, attributionControl: false, zoomSnap: 0.25, minZoom: 1, maxZoom: 20 });
// Thousands of dots need a canvas. Lines are few, and as SVG they take their style from the stylesheet.
const dotRenderer = L.canvas({ pane: map.createPane("dots") });
const drawing = L.layerGroup().addTo(map);
const marks = L.layerGroup().addTo(map);
let tileServer = null;
let streets = null;

/** What is drawn: the plan, its `project` function, each route's lines, and each site's place and dot. */
let scene = null;

/** `tiles` has the `url` of the operator's tile server, or null, and its `attribution`. */
export function useTiles(tiles) {
  if (!tiles.url) return;
  tileServer = tiles;
  streets = streetsLayer();
  let hasFailed = false;
  streets.on("loading", () => (hasFailed = false));
  streets.on("tileerror", () => (hasFailed = true));
  streets.on("load", () => say("map-credit", joined(hasFailed && "Some streets could not be loaded", tiles.attribution)));
  say("map-credit", tiles.attribution);
  say("territories-credit", tiles.attribution);
  showStreets();
}

/** A new layer of the operator's tiles, or null. */
export const streetsLayer = () => tileServer && L.tileLayer(tileServer.url, { maxNativeZoom: 19, maxZoom: 20 });

/** With `keepView`, as after an edit, the user stays where they were looking. */
export function drawMap(plan, { keepView }) {
  clearMap("");
  byId("map-frame").classList.remove("empty");
  map.invalidateSize();
  const project = projectionFor(plan);
  const sites = plan.sites.map((stops) => ({ stops, place: project(stops[0].at) }));
  const depots = plan.depots.map(project);
  const bounds = L.latLngBounds([...depots, ...sites.map((site) => site.place)]);
  if (!keepView) map.fitBounds(bounds, FITTING);

  const lines = plan.routes.map((route, position) => drawRoute(route, position, project));
  const radius = sites.length > MOST_LARGE_DOTS ? 1.75 : 3;
  for (const site of sites) site.dot = drawDot(site, radius);
  for (const depot of depots) drawing.addLayer(pin(depot, el("span", { class: "depot" })));
  scene = { plan, project, lines, sites, bounds };
  showStreets();
  showSelection();
}

export function clearMap(reason) {
  scene = null;
  drawing.clearLayers();
  marks.clearLayers();
  byId("map-frame").classList.add("empty");
  say("no-map", reason);
  say("map-tip", "");
  showStreets();
}

function showStreets() {
  const isWanted = streets !== null && scene?.plan.axes[0] === "lon";
  byId("map-credit").hidden = !isWanted;
  if (isWanted) streets.addTo(map);
  else streets?.remove();
}

/** The legs from and to the depot are faint, unless they follow the roads. */
function drawRoute(route, position, project) {
  const between = route.path.slice(1, route.returns ? -1 : undefined);
  const parts = route.line ? { route: route.line } : { legs: route.path, route: between };
  return Object.entries(parts).map(([className, positions]) => {
    const line = L.polyline(positions.map(project), { className, color: route.colour });
    drawing.addLayer(line);
    line.getElement().dataset.route = position;
    return line;
  });
}

function drawDot({ stops, place }, radius) {
  const isLeftOut = stops.some((stop) => stop.route === NO_ROUTE);
  const ring = { color: UNASSIGNED_COLOUR, weight: 2, fill: false, radius: radius + 2 };
  const disc = { stroke: false, fillColor: stops[0].colour, radius };
  const dot = L.circleMarker(place, { renderer: dotRenderer, interactive: false, ...(isLeftOut ? ring : disc) });
  drawing.addLayer(dot);
  return dot;
}

function showSelection() {
  const isDimmed = (route) => selection.route !== NO_ROUTE && route !== selection.route;
  scene.lines.forEach((lines, route) => {
    for (const line of lines) line.getElement().classList.toggle("dimmed", isDimmed(route));
  });
  for (const line of scene.lines[selection.route] ?? []) line.bringToFront();
  const dimmedOpacity = scene.sites.length > MOST_LARGE_DOTS ? 0.15 : 0.3;
  for (const { stops, dot } of scene.sites) {
    const opacity = stops.every((stop) => isDimmed(stop.route)) ? dimmedOpacity : 1;
    if (dot.options.fillOpacity !== opacity) dot.setStyle({ opacity, fillOpacity: opacity });
  }
  showTip(selection.stop?.site);
  showMarks();
}

function showMarks() {
  marks.clearLayers();
  if (!scene) return;
  for (const mark of marksInView(map, scene)) marks.addLayer(mark);
}

function bringSelectionIntoView() {
  const { route, stop } = selection;
  if (stop && isCrowded(map, scene.sites)) {
    const wanted = route === NO_ROUTE ? [stop] : scene.plan.routes[route].stops;
    map.fitBounds(wanted.map(({ at }) => scene.project(at)), FITTING);
  } else if (stop) {
    map.panInside(scene.project(stop.at), FITTING);
  } else if (route === NO_ROUTE) {
    map.fitBounds(scene.bounds, FITTING);
  } else {
    map.fitBounds(scene.plan.routes[route].path.map(scene.project), FITTING);
  }
}

/** The stops at the site that is nearest to the pointer, if one is within reach. */
function stopsUnder({ layerPoint }) {
  let nearest = null;
  let least = REACH_PIXELS;
  for (const site of scene.sites) {
    const pixels = map.latLngToLayerPoint(site.place).distanceTo(layerPoint);
    if (pixels < least) [nearest, least] = [site, pixels];
  }
  return nearest?.stops;
}

function showTip(stops = []) {
  const lines = stops.slice(0, MOST_NAMES_IN_TIP).map((stop) => joined(stop.id, scene.plan.whereIs(stop)));
  if (stops.length > lines.length) lines.push(`and ${stops.length - lines.length} more`);
  say("map-tip", lines.join("\n"));
}

function selectUnder(event) {
  const stops = stopsUnder(event);
  if (stops) selectStop(stops.find((stop) => stop.route === selection.route) ?? stops[0], "map");
  else selectRoute(Number(event.originalEvent.target.dataset.route ?? NO_ROUTE), "map");
}

new ResizeObserver(() => map.invalidateSize()).observe(byId("map"));
map.on("moveend", showMarks);
map.on("click", (event) => scene && selectUnder(event));
map.on("mousemove", (event) => scene && showTip(stopsUnder(event) ?? selection.stop?.site));
map.on("mouseout", () => scene && showTip(selection.stop?.site));
byId("zoom-in").addEventListener("click", () => map.zoomIn());
byId("zoom-out").addEventListener("click", () => map.zoomOut());
byId("zoom-all").addEventListener("click", () => map.fitBounds(scene.bounds, FITTING));
onSelection((source) => {
  if (!scene) return;
  if (source !== "map" && source !== "plan") bringSelectionIntoView();
  showSelection();
});
