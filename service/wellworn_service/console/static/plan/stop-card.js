// All about the selected stop: its order, the others at its address, what it breaks, and where it could go.

import { el, fill } from "../dom.js";
import { counted, joined, lasting } from "../words.js";
import { state } from "./day.js";
import { moveStop, positionsOn, releaseStop } from "./editing.js";
import { NO_ROUTE } from "./plan.js";
import { selectStop } from "./selection.js";

/** Each fits after a count, and alone. */
export const REASONS = {
  no_vehicle: "without a vehicle that has the skills",
  unreachable: "with no road",
  exceeds_capacity: "too large",
  time_window: "out of reach in time",
  route_limit: "past a route's limit",
  fleet_full: "with no room left",
  out_of_time: "not placed within the time limit",
  not_worth_it: "not worth their cost",
  not_in_plan: "on no route",
};

/** For the positions of the one card that is on show. */
let asking = new AbortController();

export function stopCard(plan, stop) {
  const facts = [
    ["Window", stop.window],
    ["Likely arrival", stop.arrival_range],
    ["Waits", stop.wait >= 1 && lasting(stop.wait)],
    ["On site", stop.end > stop.start && lasting(stop.end - stop.start)],
    ...stop.order,
    ...stop.notes,
  ].filter(([, value]) => value);
  const broken = plan.violations.filter((violation) => violation.stop === stop.id);
  return el(
    "div",
    { class: "stop-card" },
    stop.detail && el("p", { class: "error" }, `Unassigned: ${stop.detail}`),
    broken.map((violation) => el("p", { class: "error" }, violation.message)),
    el("dl", {}, facts.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
    stop.site.length > 1 && neighbours(plan, stop),
    moveForm(plan, stop),
    state.day.edited.includes(stop.id) && releasing(stop),
  );
}

function neighbours(plan, stop) {
  const item = (other) => {
    const button = el("button", { class: "link", click: () => selectStop(other, "card") }, other.id);
    return el("li", {}, button, el("small", {}, ` ${plan.whereIs(other)}`));
  };
  const others = stop.site.filter((other) => other !== stop);
  return el("div", { class: "neighbours" }, el("small", {}, "Also at this address"), el("ul", {}, others.map(item)));
}

function releasing(stop) {
  const what = stop.route === NO_ROUTE ? "It stays out" : "Its route keeps its stops and their order";
  return el("small", {}, `${what} when you plan again. `, el("button", { class: "link", click: () => releaseStop(stop) }, "Release"));
}

/** A route's value is its position. Those past the plan's routes are the vehicles that stand idle. */
function moveForm(plan, stop) {
  const routes = el(
    "select",
    { change: showPositions, "aria-label": "Move to" },
    [...plan.routes, ...plan.idle].map(({ name, is_broken }, route) => !is_broken && el("option", { value: route }, name)),
    stop.route !== NO_ROUTE && el("option", { value: NO_ROUTE }, "Leave it out"),
  );
  const positions = el("select", { "aria-label": "Position" });

  /** Until the service has answered, or if it fails to, a move goes to the best position all the same. */
  async function showPositions() {
    asking.abort();
    const { signal } = (asking = new AbortController());
    const route = Number(routes.value);
    fill(positions, new Option(route === NO_ROUTE ? "" : "the best position", ""));
    positions.disabled = route === NO_ROUTE;
    const answer = route !== NO_ROUTE && (await positionsOn(plan, stop, route, signal).catch(() => null));
    if (!answer || signal.aborted) return;
    const verdict = (breaks, at) => (breaks ? `breaks ${counted(breaks, "rule")}` : at === answer.best && "best");
    fill(positions, answer.positions.map(({ label, clock, breaks }, at) => new Option(joined(label, clock, verdict(breaks, at)), at)));
    positions.value = answer.best;
  }

  function submit(event) {
    event.preventDefault();
    moveStop(plan, stop, Number(routes.value), positions.value === "" ? null : Number(positions.value));
  }

  routes.selectedIndex = Math.max(0, [...routes.options].findIndex(({ value }) => stop.route !== NO_ROUTE && Number(value) === stop.route));
  showPositions();
  return el("form", { class: "move", submit }, el("small", {}, "Move to"), routes, positions, el("button", {}, "Move"));
}
