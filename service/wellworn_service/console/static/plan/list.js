// The list of routes and their stops, and the search in it. Only an open group has rows, so a large day stays quick.

import { byId, el, fill } from "../dom.js";
import { amount, count, counted, joined, lasting } from "../words.js";
import { state } from "./day.js";
import { moveStop, positionBefore } from "./editing.js";
import { NO_ROUTE } from "./plan.js";
import { onSelection, selectRoute, selectStop, selection, toggleRoute } from "./selection.js";
import { REASONS, stopCard } from "./stop-card.js";

const MOST_MATCHES = 50;

const listing = byId("listing");
const search = byId("search");

let plan = null;
/** Each group's element by its route's position. The unassigned stops are the group of `NO_ROUTE`. */
let groups = new Map();
/** The group that shows its stops, and the row of each of them. */
let opened = { route: null, rows: new Map() };
let dragged = null;

/** With `keepView`, as after an edit, the list stays where it was scrolled to. */
export function showList(newPlan, { keepView }) {
  plan = newPlan;
  opened = { route: null, rows: new Map() };
  groups = new Map(plan.unassigned.length ? [[NO_ROUTE, unassignedGroup()]] : []);
  plan.routes.forEach((route, position) => groups.set(position, routeGroup(route, position)));
  fill(byId("routes"), [...groups.values()]);
  endSearch();
  if (!keepView) listing.scrollTop = 0;
}

function unassignedGroup() {
  const byReason = Map.groupBy(plan.unassigned, (stop) => stop.reason);
  const reasons = [...byReason].map(([reason, stops]) => `${count(stops.length)} ${REASONS[reason] ?? reason}`);
  const click = () => {
    const wasOpen = opened.route === NO_ROUTE;
    selectRoute(NO_ROUTE, "list");
    openGroup(wasOpen ? null : NO_ROUTE);
  };
  const heading = el(
    "button",
    { class: "group", click, "aria-expanded": "false", ...takesDrops(NO_ROUTE) },
    el("strong", {}, `${count(plan.unassigned.length)} unassigned`),
    el("small", {}, joined(...reasons)),
  );
  return el("li", { class: "unassigned" }, heading, el("ol", {}));
}

function routeGroup(route, position) {
  const broken = plan.violations.filter((violation) => violation.route === position).length;
  const late = route.stops.filter((stop) => stop.late).length;
  const facts = joined(
    route.done.length > 0 && `${count(route.done.length)} served`,
    counted(route.stops.length, "stop"),
    route.hours,
    route.load && `load ${route.load}`,
    plan.has_costs && `cost ${amount(route.cost)}`,
  );
  const faults = joined(route.is_broken && "broken down", broken && `breaks ${counted(broken, "rule")}`, late && `${count(late)} late`);
  const heading = el(
    "button",
    { class: "group", click: () => toggleRoute(position, "list"), "aria-expanded": "false", ...takesDrops(position) },
    el("strong", {}, route.name),
    el("span", {}, plan.lengthText(route.distance)),
    el("small", {}, facts),
    faults && el("small", { class: "fault" }, faults),
  );
  return el("li", { "--colour": route.colour }, heading, el("ol", {}));
}

/** Shows the stops of one group, or with null, of none. */
function openGroup(route) {
  if (route === opened.route) return;
  showRows(opened.route, []);
  opened = { route, rows: new Map() };
  if (route === null) return;
  const { stops, pauses, done } = route === NO_ROUTE ? { stops: plan.unassigned, pauses: [], done: [] } : plan.routes[route];
  for (const stop of stops) opened.rows.set(stop, stopRow(stop));
  const pausesAfter = (served) => pauses.filter((pause) => pause.after === served).map(pauseRow);
  const served = done.length > 0 ? [pauseRow({ text: `Served: ${done.join(", ")}` })] : [];
  showRows(route, [...served, ...pausesAfter(0), ...stops.flatMap((stop) => [opened.rows.get(stop), ...pausesAfter(stop.number)])]);
}

function showRows(route, rows) {
  if (!groups.has(route)) return;
  const [heading, list] = groups.get(route).children;
  heading.ariaExpanded = rows.length > 0;
  fill(list, rows);
}

function stopRow(stop) {
  const click = () => (stop === selection.stop ? selectRoute(stop.route, "row") : selectStop(stop, "row"));
  const dragstart = (event) => {
    dragged = stop;
    event.dataTransfer.setData("text/plain", stop.id);
  };
  const dragging = { draggable: "true", dragstart, dragend: () => (dragged = null), ...takesDrops(stop.route, stop) };
  const isLeftOut = stop.route === NO_ROUTE;
  const aside = isLeftOut ? (REASONS[stop.reason] ?? stop.reason) : stop.window;
  const lateness = stop.late > 0 && el("small", { class: "fault" }, `${lasting(stop.late)} late`);
  const row = el(
    "button",
    { class: "stop", click, ...dragging },
    el("span", { class: "stop-number" }, isLeftOut ? "!" : String(stop.number)),
    el("span", {}, stop.id, state.day.edited.includes(stop.id) && el("span", { class: "kept" }, "by hand"), el("small", {}, stop.notes[0]?.[1]), lateness),
    el("small", {}, aside),
    el("time", {}, stop.clock),
  );
  return el("li", {}, row);
}

const pauseRow = (pause) => el("li", { class: "pause" }, el("span", {}, pause.text), el("time", {}, pause.clock));

/** Listeners for a place where a dragged stop may be dropped: into a route, and there perhaps before a stop. */
function takesDrops(route, before = null) {
  return {
    dragover: (event) => {
      if (!dragged || dragged === before) return;
      event.preventDefault();
      event.currentTarget.classList.add("target");
    },
    dragleave: (event) => event.currentTarget.classList.remove("target"),
    drop: (event) => {
      event.currentTarget.classList.remove("target");
      if (!dragged) return;
      event.preventDefault();
      moveStop(plan, dragged, route, before && route !== NO_ROUTE ? positionBefore(plan, dragged, before) : null);
    },
  };
}

function showSelection(source) {
  if (!plan) return;
  const { route, stop } = selection;
  const staysOpen = source === "row" || route !== NO_ROUTE || stop !== null;
  endSearch();
  openGroup(staysOpen ? route : null);
  listing.querySelector(".stop-card")?.remove();
  listing.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = opened.rows.get(stop);
  if (row) {
    row.firstChild.ariaCurrent = true;
    row.append(stopCard(plan, stop));
    if (source === "search" || source === "card") row.firstChild.focus({ preventScroll: true });
    reveal(row, groups.get(route).firstChild.offsetHeight);
  } else if (staysOpen && source !== "row") {
    reveal(groups.get(route), 0);
  }
}

/**
 * Scrolls the list alone: the page stays where it is, with the map under the user's finger.
 * `covered` is how many pixels at the top lie under a group's heading.
 */
function reveal(element, covered) {
  const frame = listing.getBoundingClientRect();
  const box = element.getBoundingClientRect();
  const top = frame.top + covered;
  if (box.top >= top && box.bottom <= frame.bottom) return;
  const spareRoom = Math.max(0, frame.bottom - top - box.height);
  listing.scrollTop += box.top - top - spareRoom / 2;
}

function showMatches() {
  const isSearching = search.value.trim() !== "";
  byId("routes").hidden = isSearching;
  const matches = isSearching ? plan.search(search.value) : [];
  const tally = matches.length > MOST_MATCHES ? `The first ${MOST_MATCHES} of ${count(matches.length)} stops` : counted(matches.length, "stop");
  fill(byId("matches"), isSearching && el("li", { class: "note" }, `${tally} found`), matches.slice(0, MOST_MATCHES).map(matchRow));
  listing.scrollTop = 0;
}

function matchRow(stop) {
  const button = el(
    "button",
    { class: "group", click: () => selectStop(stop, "search") },
    el("strong", {}, stop.id),
    el("small", {}, joined(plan.whereIs(stop), stop.notes[0]?.[1])),
  );
  return el("li", stop.route === NO_ROUTE ? { class: "unassigned" } : { "--colour": stop.colour }, button);
}

function endSearch() {
  if (search.value === "") return;
  search.value = "";
  showMatches();
}

search.addEventListener("input", showMatches);
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("matches").querySelector("button")?.click();
});
onSelection(showSelection);
