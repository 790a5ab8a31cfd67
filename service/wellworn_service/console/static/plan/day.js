// The day whose plan is on show, and whether the service is working on the next one.
//
// A day has its `file` and that file's `name`, the `settings` that it was read with, the `reading`, the service's `view`
// of the plan, and the `edit` that led to that view, if any. The reading's request and the view's plan stay JSON text,
// because JavaScript would round a long id.

const STORED = "wellworn-day";

const followers = [];

/** `work` is null, or has a `kind`, "solve" or "move", and a `text` that tells of it. */
export const state = { day: null, work: null };

export const onState = (follow) => followers.push(follow);

export function setDay(day) {
  state.day = day;
  remember(day);
  for (const follow of followers) follow();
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

/** The body for a route that takes a request and more: each of `parts` is JSON text. */
export function bodyOf(parts) {
  const fields = Object.entries(parts).map(([name, json]) => `"${name}":${json}`);
  return `{${fields.join(",")}}`;
}

/** The tab keeps the day, but for its files and its earlier plans. Of one that is too large, it keeps the name. */
function remember(day) {
  const settings = { ...day.settings, fleetFile: null };
  const kept = { ...day, file: null, settings, edit: day.edit && { ...day.edit, before: null } };
  try {
    sessionStorage.setItem(STORED, JSON.stringify(kept));
  } catch {
    sessionStorage.setItem(STORED, JSON.stringify({ name: day.name }));
  }
}

/** What this tab showed before it was reloaded: a day, only a day's `name`, or null. */
export const rememberedDay = () => JSON.parse(sessionStorage.getItem(STORED));
