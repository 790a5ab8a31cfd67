// Where failures are shown, and when they go away.

import { events } from "./api.js";
import { byId, say } from "./dom.js";

/** The ids of the elements whose error is about the key or an outage. */
const passing = new Set();

/** Runs an action, and shows its failure in the element with this id, which is brought into view. */
export async function reporting(id, action) {
  clearError(id);
  try {
    await action();
  } catch (error) {
    if (error.name === "AbortError") return;
    say(id, error.message);
    byId(id).scrollIntoView({ block: "nearest" });
    if (error.isPassing) passing.add(id);
  }
}

export function clearError(id) {
  say(id, "");
  passing.delete(id);
}

events.addEventListener("recovered", () => passing.forEach(clearError));
