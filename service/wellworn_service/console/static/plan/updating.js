// The dialog that brings the day up to date: the time, a late order, a newer file, and what each vehicle has done.

import { byId, el, fill, say } from "../dom.js";
import { reporting } from "../errors.js";
import { chooseFile } from "../files.js";
import { readOrReview } from "../reading/dialog.js";
import { counted, timeOfDay, typedNumber } from "../words.js";
import { ask, cancelWork, changeDay, state, working } from "./day.js";
import { Plan } from "./plan.js";

const ORDER_PARTS = ["id", "customer", "place", "load", "window", "minutes"];

const dialog = byId("day-dialog");
const form = byId("day-form");
const fields = form.elements;

/** The newer file as the reading dialog gives it, or null. */
let newer = null;

export function openUpdate(source = null) {
  const { view, edited, load_units } = state.day;
  form.reset();
  say("day-error", "");
  showNewer(source);
  fields.now.value = view.now === null ? "" : timeOfDay(view.now);
  fields.now.required = view.now !== null;
  byId("now-part").hidden = view.routes.every((route) => route.start === null);
  fields.load.placeholder = load_units.filter(Boolean).join(" / ");
  byId("release-part").hidden = edited.length === 0;
  say("release-text", `Release my edits (${counted(edited.length, "stop")} moved by hand)`);
  fill(byId("news"), view.routes.filter((route) => !route.is_broken).map(newsRow));
  showNeeds();
  dialog.showModal();
}

function showNewer(source) {
  newer = source;
  say("newer-name", source ? `The orders are now those of ${source.name}.` : "");
}

function newsRow({ name, number, stops }) {
  const served = [new Option("as planned", ""), new Option("nothing more", "none"), ...stops.map((stop) => new Option(`${stop.id} · ${stop.clock}`, stop.id))];
  return el(
    "li",
    { "data-number": number },
    el("strong", {}, name),
    el("label", {}, "Served up to", el("select", { "aria-label": `${name} has served up to` }, served)),
    el("label", {}, "Late (min)", el("input", { inputmode: "numeric", autocomplete: "off", "aria-label": `${name} is late by` })),
    el("label", { class: "check" }, el("input", { type: "checkbox", "aria-label": `${name} is broken` }), "Broken"),
  );
}

function newsOf(row) {
  const [served, late, broken] = row.querySelectorAll("select, input");
  const delay = 60 * (typedNumber(late.value, `The delay of ${row.firstChild.textContent}`) ?? 0);
  return { number: Number(row.dataset.number), delay, last_served: served.value || null, is_broken: broken.checked };
}

/** Vehicles have news only once the day has begun, and an order needs its id. */
function showNeeds() {
  byId("news-part").hidden = fields.now.value === "";
  fields.id.required = ORDER_PARTS.some((part) => fields[part].value.trim() !== "");
}

async function update(signal) {
  const { day } = state;
  const typed = Object.fromEntries(ORDER_PARTS.map((part) => [part, fields[part].value.trim()]));
  const order = typed.id ? { ...typed, load_units: day.load_units } : null;
  const edited = fields.release.checked ? [] : day.edited;
  const now = fields.now.value === "" ? null : fields.now.valueAsNumber / 1000;
  const news = now === null ? [] : [...byId("news").children].map(newsOf);
  const body = { edited, typed: day.typed, order, now, news };
  const { request, view, changes } = await ask("update", body, signal, newer ? { newer: newer.request } : {});
  const when = now === null ? "" : ` at ${fields.now.value}`;
  const summary = `Updated${when}${now === null ? `: ${new Plan(view).differenceFrom(new Plan(day.view))}` : ""}.`;
  const step = { summary, changes, stop: order?.id };
  dialog.close();
  changeDay({ ...newer, request, view, edited, typed: order ? [...day.typed, order.id] : day.typed, step });
}

byId("update-day").addEventListener("click", () => state.work || openUpdate());
byId("newer-file").addEventListener("click", () =>
  reporting("day-error", async () => {
    const { settings, view } = state.day;
    showNewer((await readOrReview(await chooseFile(), settings ?? { site: view.site ?? "" })) ?? newer);
  }),
);
form.addEventListener("input", () => {
  say("day-error", "");
  showNeeds();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  reporting("day-error", () => working({ kind: "solve", text: "Planning the rest of the day…" }, update));
});
dialog.addEventListener("cancel", cancelWork);
dialog.querySelector("[data-close]").addEventListener("click", cancelWork);
