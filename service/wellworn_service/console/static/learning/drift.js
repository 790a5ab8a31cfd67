// The verdict on recent traffic, and the step from a new pattern to an update.

import { change, get } from "../api.js";
import { badge, byId, say, showEach } from "../dom.js";
import { clearError, reporting } from "../errors.js";
import { deleteTask } from "./tasks.js";

const VERDICTS = {
  known: ["Known pattern", "good"],
  unlearned: ["Seen, not learned", "alert"],
  new: ["New pattern", "alert"],
  insufficient: ["Watching", "quiet"],
};

const learnButton = byId("learn-pattern");

const NEXT_STEPS = {
  rejected: "The gate rejected its update. Try again with the days that have come since, or start an update with more training time.",
  cancelled: "Its update was cancelled.",
  failed: "Its update failed.",
};

/** The finished update that did not learn the pattern of recent traffic, or null. */
let fruitless = null;
let shownSummary = null;

export function setUpDrift() {
  learnButton.addEventListener("click", async () => {
    learnButton.disabled = true;
    await reporting("drift-error", learnRecentTraffic);
    learnButton.disabled = false;
  });
}

export async function refreshDrift(signal) {
  const finding = await get("drift", signal);
  const { tasks } = finding.learned === false ? await get("tasks", signal) : { tasks: [] };
  showDrift(finding, tasks.find((task) => task.name === finding.nearest_task && task.state in NEXT_STEPS));
}

function showDrift({ verdict, learned, summary }, task = null) {
  fruitless = task;
  if (summary !== shownSummary) clearError("drift-error");
  shownSummary = summary;
  const kind = learned === false ? "unlearned" : verdict;
  const badges = kind in VERDICTS ? [VERDICTS[kind]] : [];
  showEach(byId("drift-verdict"), badges, ([text, tone]) => badge(text, tone));
  say("drift-summary", task ? `${summary} ${NEXT_STEPS[task.state]}` : summary);
  say("learn-pattern", task ? "Learn it again" : "Learn this pattern");
  learnButton.hidden = verdict !== "new" && !task;
}

/** An outage or a refused key is told once, in the header. */
export function showDriftUnknown(error) {
  showDrift({ summary: error.isPassing ? "Not known at the moment." : error.message });
}

/** A pattern is new again only once its earlier update is gone. */
async function learnRecentTraffic() {
  if (fruitless && !(await deleteTask(fruitless))) return;
  const answer = await change("POST", "drift", {});
  if (answer.task_id === null) throw new Error(`No update was started. ${answer.summary}`);
}
