// Each vehicle's day along a clock: driving, visits, waits, breaks and reloads.

import { byId, el, fill, svg } from "../dom.js";
import { joined, timeOfDay } from "../words.js";
import { NO_ROUTE } from "./plan.js";
import { onSelection, selectStop, selection, toggleRoute } from "./selection.js";

const HOUR = 3600;
const DAY = 24 * HOUR;
const TICK_SECONDS = [60, 120, 300, 600, 900, 1800, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];
const LEAST_TICK_PIXELS = 70;
const LABEL_PIXELS = 40;
const KINDS = { drive: "driving", visit: "visit", wait: "waiting", break: "break", reload: "reloading", late: "late" };

const rows = byId("timeline-rows");
const cursor = el("span", { class: "cursor" });

/** The first and the last second on the axis, or null while no timeline is shown. */
let span = null;

const fractionAt = (time) => Math.max(0, time - span.start) / (span.end - span.start);

export function showTimeline(plan) {
  const isTimed = plan.routes.length > 0 && plan.routes.some((route) => route.start !== null);
  if (!isTimed) return hideTimeline();
  const timed = plan.routes.filter((route) => route.start !== null);
  const start = Math.min(...timed.map((route) => Math.max(route.start, plan.now ?? 0)));
  span = { start, end: Math.max(start + 1, ...timed.map((route) => route.end)) };
  byId("timeline").hidden = false;
  fill(rows, plan.routes.map((route, position) => row(plan, route, position)));
  const used = Object.entries(KINDS).filter(([kind]) => rows.querySelector(`path.${kind}`));
  fill(byId("timeline-legend"), used.map(([kind, name]) => el("li", { class: kind }, name)));
  showAxis();
}

export function hideTimeline() {
  span = null;
  byId("timeline").hidden = true;
  fill(rows);
}

/** A row is one path for each kind of activity, however many stops it has. */
function row(plan, route, position) {
  const block = ({ start, end }) => `M${fractionAt(start)} 0H${fractionAt(end)}V1H${fractionAt(start)}Z`;
  const waits = route.stops.filter((stop) => stop.wait >= 1).map((stop) => ({ start: stop.start - stop.wait, end: stop.start }));
  const paths = {
    drive: `M${fractionAt(route.start)} 0.5H${fractionAt(route.end)}`,
    wait: waits.map(block).join(""),
    visit: route.stops.filter((stop) => !stop.late).map(block).join(""),
    late: route.stops.filter((stop) => stop.late).map(block).join(""),
    ...Object.fromEntries(
      ["break", "reload"].map((kind) => [kind, route.pauses.filter((pause) => pause.kind === kind).map(block).join("")]),
    ),
  };
  const drawn = Object.entries(paths).filter(([, d]) => d);
  const picture = svg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img", "aria-label": route.hours },
    drawn.map(([kind, d]) => svg("path", { class: kind, d })),
  );
  const click = (event) => selectStop(stopUnder(event, route), "timeline");
  const pointermove = (event) => {
    const stop = stopUnder(event, route);
    event.currentTarget.title = joined(stop.id, plan.whereIs(stop));
  };
  return el(
    "li",
    { "--colour": route.colour },
    el("button", { class: "link", click: () => toggleRoute(position, "timeline") }, route.name),
    el("div", { class: "track", ...(route.stops.length > 0 && { click, pointermove }) }, picture),
  );
}

function stopUnder({ clientX, currentTarget }, route) {
  const track = currentTarget.getBoundingClientRect();
  const time = span.start + ((clientX - track.left) / track.width) * (span.end - span.start);
  const secondsAway = (stop) => Math.max(stop.start - time, time - stop.end);
  return route.stops.reduce((nearest, stop) => (secondsAway(stop) < secondsAway(nearest) ? stop : nearest));
}

function showAxis() {
  if (!span) return;
  const axis = byId("timeline-axis");
  const leastStep = ((span.end - span.start) * LEAST_TICK_PIXELS) / axis.clientWidth;
  const step = TICK_SECONDS.find((seconds) => seconds >= leastStep) ?? Math.ceil(leastStep / DAY) * DAY;
  const first = Math.ceil(span.start / step) * step;
  const ticks = Array.from({ length: Math.floor((span.end - first) / step) + 1 }, (_, at) => first + at * step);
  const labelled = ticks.filter((time) => (1 - fractionAt(time)) * axis.clientWidth >= LABEL_PIXELS);
  fill(axis, labelled.map((time) => el("span", { "--at": fractionAt(time) }, timeOfDay(time))));
}

function showSelection() {
  if (!span) return;
  [...rows.children].forEach((item, route) => item.classList.toggle("selected", route === selection.route));
  cursor.remove();
  if (selection.route === NO_ROUTE) return;
  const selected = rows.children[selection.route];
  rows.scrollTop = selected.offsetTop - rows.clientHeight / 2;
  if (!selection.stop) return;
  cursor.style.setProperty("--at", fractionAt((selection.stop.start + selection.stop.end) / 2));
  selected.querySelector(".track").append(cursor);
}

onSelection(showSelection);
window.addEventListener("resize", showAxis);
