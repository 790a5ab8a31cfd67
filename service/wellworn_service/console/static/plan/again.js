// Searching on from the present plan, for a shorter one or a more familiar one.

import { byId, say } from "../dom.js";
import { reporting } from "../errors.js";
import { joined, share, typedNumber } from "../words.js";
import { ask, changeDay, state, working } from "./day.js";
import { Plan } from "./plan.js";

const form = byId("solve");
const budget = form.elements.habit_budget;

/** An edit leaves the control in view, though no figures are known for the edited plan. */
export function showFamiliarity({ view, before }) {
  const { history } = view;
  if (history || !before) budget.hidden = !history?.days;
  budget.querySelector("[data-own]")?.remove();
  budget.value = view.habit_budget;
  if (budget.value === "") {
    budget.add(new Option(`Familiar, up to ${share(view.habit_budget)} more`, view.habit_budget, false, true));
    budget.lastChild.dataset.own = "";
  }
  const isKnown = history?.days > 0;
  const parts = isKnown && [
    history.usual_vehicle !== null && `${share(history.usual_vehicle)} of known stops with their usual driver`,
    history.usual_legs !== null && `${share(history.usual_legs)} of legs driven before`,
    `habits cost ${(100 * history.extra).toFixed(1)}% more`,
  ];
  say("familiarity", isKnown ? joined(...parts) : "");
}

function solveAgain(fields) {
  const { day } = state;
  const search = async (signal) => {
    const time_limit = typedNumber(form.elements.time_limit.value, "The time limit");
    const { request, view, changes } = await ask("again", { edited: day.edited, time_limit, ...fields }, signal);
    const summary = `Solved again: ${new Plan(view).differenceFrom(new Plan(day.view))}.`;
    changeDay({ request, view, isUnsaved: day.isUnsaved, step: { summary, changes } });
  };
  return reporting("plan-error", () => working({ kind: "solve", text: `Improving ${day.name}…` }, search));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  solveAgain({});
});
budget.addEventListener("change", async () => {
  await solveAgain({ habit_budget: Number(budget.value) });
  showFamiliarity(state.day);
});
