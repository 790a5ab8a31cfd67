// The bar that tells of the last step: what it did, which rules the plan breaks, which sheets to print again, and Undo.

import { byId, el, fill, say } from "../dom.js";
import { clearError } from "../errors.js";
import { counted } from "../words.js";
import { setDay, state } from "./day.js";
import { printSheets } from "./downloads.js";

const MOST_NAMED = 30;

export function showStep({ step, before, view }) {
  const { violations, routes } = view;
  clearError("plan-error");
  byId("edit").hidden = !step && violations.length === 0;
  const isLate = routes.some((route) => route.stops.some((stop) => stop.late));
  const whenKept = isLate ? "Some stops are late." : "The plan keeps every rule.";
  const verdict = violations.length ? `The plan breaks ${counted(violations.length, "rule")}.` : whenKept;
  const item = ({ route, message }) => el("li", {}, route !== null && el("strong", {}, `${routes[route].name}: `), message);
  byId("edit").className = violations.length || isLate ? "bad" : "good";
  say("edit-summary", `${step?.summary ?? ""} ${verdict}`.trim());
  fill(byId("violations"), violations.map(item));
  fill(byId("changes"), step?.changes && linesOf(step.changes).map((line) => el("li", {}, line)));
  byId("reprint").hidden = !step?.changes?.reprint.length;
  byId("undo").hidden = !before;
}

function linesOf({ new: added, moved, gone, reprint, withdrawn }) {
  const on = (route) => route ?? "no route";
  return [
    reprint.length ? `Print again: ${some(reprint.map(({ name }) => name))}.` : "No sheet needs printing again.",
    withdrawn.length > 0 && `No longer needed: ${some(withdrawn)}.`,
    added.length > 0 && `New: ${some(added.map(({ id, to }) => `${id} on ${on(to)}`))}.`,
    moved.length ? `Moved: ${some(moved.map(({ id, from, to }) => `${id} from ${on(from)} to ${on(to)}`))}.` : "No order changed vehicle.",
    gone.length > 0 && `No longer in the file: ${some(gone)}.`,
  ].filter(Boolean);
}

const some = (texts) => texts.slice(0, MOST_NAMED).join(", ") + (texts.length > MOST_NAMED ? `, and ${texts.length - MOST_NAMED} more` : "");

let pressedBefore = null;

document.addEventListener("click", ({ target, detail }) => detail === 1 && (pressedBefore = target), { capture: true });
byId("undo").addEventListener("click", ({ target, detail }) => {
  const isEndOfDoubleClickElsewhere = detail > 1 && pressedBefore !== target;
  if (!isEndOfDoubleClickElsewhere && !state.work) setDay(state.day.before);
});
byId("reprint").addEventListener("click", () => printSheets(state.day.step.changes.reprint.map(({ number }) => number)));
