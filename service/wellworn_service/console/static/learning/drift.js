// The verdict on recent traffic, and the step from a new pattern to an update.

import { change } from "../api.js";
import { badge, byId, say, showEach } from "../dom.js";
import { reporting } from "../errors.js";

const VERDICTS = {
  known: ["Known pattern", "good"],
  unlearned: ["Seen, not learned", "alert"],
  new: ["New pattern", "alert"],
  insufficient: ["Watching", "quiet"],
};

const learnButton = byId("learn-pattern");

export function setUpDrift() {
  learnButton.addEventListener("click", async () => {
    learnButton.disabled = true;
    await reporting("drift-error", learnRecentTraffic);
    learnButton.disabled = false;
  });
}

export function showDrift({ verdict, learned, summary }) {
  const kind = learned === false ? "unlearned" : verdict;
  const badges = kind in VERDICTS ? [VERDICTS[kind]] : [];
  showEach(byId("drift-verdict"), badges, ([text, tone]) => badge(text, tone));
  say("drift-summary", summary);
  learnButton.hidden = verdict !== "new";
}

/** An outage or a refused key is told once, in the header. */
export function showDriftUnknown(error) {
  showDrift({ summary: error.isPassing ? "Not known at the moment." : error.message });
}

async function learnRecentTraffic() {
  const answer = await change("POST", "drift", {});
  if (answer.task_id === null) throw new Error(`No update was started. ${answer.summary}`);
}
