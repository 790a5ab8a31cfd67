// The day whose plan is on show, and whether the service is working on the next one.
//
// A day has its `name`, its `request`, and the service's `view` of the plan. The request and the view's plan stay JSON
// text, because JavaScript would round a long id. From its file it has `file`, `settings`, `warnings` and `load_units`.
// `edited` has the ids of the stops that were moved by hand, and `typed` those of the orders that were typed in.
// After a change it has the `step` that tells of it, the day `before` it, and perhaps `isUnsaved`.

import { post } from "../api.js";

const STORED = "wellworn-day";
const NEW_DAY = { file: null, settings: null, warnings: [], load_units: [], edited: [], typed: [], step: null, before: null, isUnsaved: false };

const followers = [];

/** `work` is null, or has a `kind`, "solve" or "move", and a `text` that tells of it. */
export const state = { day: null, work: null };

export const onState = (follow) => followers.push(follow);

export const beginDay = (fields) => setDay({ ...NEW_DAY, ...fields });

/** The day with these fields, as a step that can be undone. */
export const changeDay = (fields) => setDay({ ...state.day, isUnsaved: true, ...fields, before: state.day });

export function setDay(day) {
  state.day = day;
  remember(day);
  for (const follow of followers) follow();
}

export function markSaved(day) {
  day.isUnsaved = false;
  if (day === state.day) remember(day);
}

let running = new AbortController();

/** Runs `action` with a signal. Newer work takes the place of running work, which the service then stops. */
export async function working(work, action) {
  running.abort();
  const { signal } = (running = new AbortController());
  setWork(work);
  try {
    return await action(signal);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    if (signal === running.signal) setWork(null);
  }
}

export const cancelWork = () => running.abort();

function setWork(work) {
  state.work = work;
  for (const follow of followers) follow();
}

/** A day's request and plan as a JSON object, with `fields`, and with `texts` that are JSON already. */
export function bodyOf(day, fields = {}, texts = {}) {
  const encoded = Object.entries(fields).map(([name, value]) => [name, JSON.stringify(value ?? null)]);
  const parts = [...encoded, ...Object.entries({ ...texts, request: day.request, plan: day.view.plan })];
  return new Blob(parts.flatMap(([name, json], at) => [`${at ? "," : "{"}"${name}":`, json]).concat("}"));
}

/** Posts the day on show to one of the console's routes, and resolves to the answer. */
export async function ask(route, fields, signal, texts) {
  const response = await post(`console/${route}`, {}, bodyOf(state.day, fields, texts), signal);
  return response.json();
}

/** The tab keeps the day, but for its files and its earlier plans. Of one that is too large, it keeps the name. */
function remember(day) {
  const kept = { ...day, file: null, settings: day.settings && { ...day.settings, fleetFile: null }, before: null };
  try {
    sessionStorage.setItem(STORED, JSON.stringify(kept));
  } catch {
    sessionStorage.setItem(STORED, JSON.stringify({ name: day.name }));
  }
}

/** What this tab showed before it was reloaded: a day, only a day's `name`, or null. */
export const rememberedDay = () => JSON.parse(sessionStorage.getItem(STORED));
