// All about the selected stop: its order, the others at its address, what it breaks, and where it could go.

import { el, fill } from "../dom.js";
import { joined, lasting } from "../words.js";
import { moveStop } from "./editing.js";
import { NO_ROUTE } from "./plan.js";
import { othersOn, shortestDetour } from "./moves.js";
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

/** A route's value is its position. Those past the plan's routes are the vehicles that stand idle. */
function moveForm(plan, stop) {
  const names = [...plan.routes.map((route) => route.name), ...plan.idle.map((vehicle) => vehicle.name)];
  const routes = el(
    "select",
    { change: showPositions, "aria-label": "Move to" },
    names.map((name, route) => el("option", { value: route }, name)),
    stop.route !== NO_ROUTE && el("option", { value: NO_ROUTE }, "Leave it out"),
  );
  const positions = el("select", { "aria-label": "Position" });
  const others = () => othersOn(plan, Number(routes.value), stop);

  function showPositions() {
    const best = shortestDetour(plan, Number(routes.value), stop);
    const labels = ["first", ...others().map((other) => `after ${other.id}`)];
    const option = (label, at) => el("option", { value: at }, joined(label, plan.hasMap && at === best && "nearest"));
    fill(positions, labels.map(option));
    positions.value = best;
    positions.disabled = labels.length === 1;
  }

  function submit(event) {
    event.preventDefault();
    moveStop(plan, stop, { route: Number(routes.value), before: others()[positions.value] ?? null });
  }

  routes.value = Math.max(0, stop.route);
  showPositions();
  return el("form", { class: "move", submit }, el("small", {}, "Move to"), routes, positions, el("button", {}, "Move"));
}
