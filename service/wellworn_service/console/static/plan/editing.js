// Moving stops by hand. The service checks each move, and the page says what it costs and what it breaks.

import { post } from "../api.js";
import { byId, el, fill, say } from "../dom.js";
import { clearError, reporting } from "../errors.js";
import { amount, counted, joined, lasting, signed } from "../words.js";
import { bodyOf, setDay, state, working } from "./day.js";
import { routesAfterMove } from "./moves.js";
import { NO_ROUTE, Plan } from "./plan.js";

/** `target` is as for `routesAfterMove`. */
export function moveStop(plan, stop, target) {
  if (state.work || (stop.route === NO_ROUTE && target.route === NO_ROUTE)) return;
  const { day } = state;
  const routes = routesAfterMove(plan, stop, target);
  const reasons = plan.unassigned.map(({ id, reason, detail }) => ({ id, reason, detail }));
  const check = async (signal) => {
    const body = bodyOf({ request: day.reading.request, routes: JSON.stringify(routes), reasons: JSON.stringify(reasons) });
    const response = await post("console/check", {}, body, signal);
    const view = await response.json();
    setDay({ ...day, view, edit: { stop: stop.id, summary: summary(plan, new Plan(view), stop.id), before: day } });
  };
  reporting("plan-error", () => working({ kind: "move", text: "Checking the move…" }, check));
}

/** Like "A-17 is now van #2, stop 4: +1.2 km · +6 min". */
function summary(before, after, id) {
  const seconds = (plan) => plan.routes.reduce((sum, route) => sum + (route.end - route.start), 0);
  const moved = after.stop(id);
  const place = moved.route === NO_ROUTE ? "left out" : `stop ${moved.number} of ${after.routes[moved.route].name}`;
  const changes = joined(
    signed(after.distance - before.distance, (distance) => after.lengthText(distance)),
    seconds(before) + seconds(after) > 0 && signed(seconds(after) - seconds(before), lasting),
    after.has_costs && `cost ${signed(after.cost - before.cost, amount)}`,
  );
  return `${id} is now ${place}: ${changes}`;
}

export function showEdit({ edit, view }) {
  clearError("plan-error");
  byId("edit").hidden = !edit;
  if (!edit) return;
  const { violations, routes } = view;
  const verdict = violations.length ? `The plan breaks ${counted(violations.length, "rule")}.` : "The plan keeps every rule.";
  const item = ({ route, message }) => el("li", {}, route !== null && el("strong", {}, `${routes[route].name}: `), message);
  byId("edit").className = violations.length ? "bad" : "good";
  say("edit-summary", `${edit.summary}. ${verdict}`);
  fill(byId("violations"), violations.map(item));
  byId("undo").hidden = !edit.before;
}

byId("undo").addEventListener("click", () => setDay(state.day.edit.before));
