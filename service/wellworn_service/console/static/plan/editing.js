// Moving stops by hand. The service checks each move, and the page says what it costs.

import { reporting } from "../errors.js";
import { ask, changeDay, state, working } from "./day.js";
import { NO_ROUTE, Plan } from "./plan.js";

/** A route's position may also be past the plan's routes: that of an idle vehicle. */
function targetOf(plan, route) {
  if (route === NO_ROUTE) return null;
  const { number, vehicle, unit } = [...plan.routes, ...plan.idle][route];
  return { number, vehicle, unit };
}

/** Resolves to the `positions` that the stop could have on this route, and which of them is `best`. */
export const positionsOn = (plan, stop, route, signal) => ask("positions", { stop: stop.id, target: targetOf(plan, route) }, signal);

/** `position` counts the route's other calls that come before the stop. Without one, the service takes the best. */
export function moveStop(plan, stop, route, position) {
  if (state.work || (stop.route === NO_ROUTE && route === NO_ROUTE)) return;
  const move = async (signal) => {
    const view = await ask("move", { stop: stop.id, target: targetOf(plan, route), position }, signal);
    const after = new Plan(view);
    const moved = after.stop(stop.id);
    const place = moved.route === NO_ROUTE ? "left out" : `stop ${moved.number} of ${after.routes[moved.route].name}`;
    const summary = `${stop.id} is now ${place}: ${after.differenceFrom(plan)}.`;
    changeDay({ view, edited: [...new Set([...state.day.edited, stop.id])], step: { stop: stop.id, summary } });
  };
  reporting("plan-error", () => working({ kind: "move", text: "Checking the move…" }, move));
}

/** The position that puts `stop` right ahead of `next`. */
export function positionBefore(plan, stop, next) {
  const { stops, pauses } = plan.routes[next.route];
  const earlier = stops.slice(0, next.number - 1).filter((other) => other !== stop);
  return earlier.length + pauses.filter(({ kind, after }) => kind !== "break" && after < next.number).length;
}

/** The stop stays where it is for now, but planning again may move it. */
export function releaseStop(stop) {
  const edited = state.day.edited.filter((id) => id !== stop.id);
  changeDay({ edited, step: { stop: stop.id, summary: `${stop.id} may move when you plan again.` } });
}
