// Sets the page up, and keeps it in step with the service.

import { announce, events, get } from "./api.js";
import { byId, say } from "./dom.js";
import { setUpKey } from "./key.js";
import { refreshDrift, setUpDrift, showDriftUnknown } from "./learning/drift.js";
import { showGaps } from "./learning/gaps.js";
import { showTasks } from "./learning/tasks.js";
import { setUpUpdates } from "./learning/update.js";
import { showVersions } from "./learning/versions.js";
import { setUpPlanning, welcome } from "./plan/planning.js";
import { refreshSite } from "./site/report.js";
import { PROBLEMS, joined } from "./words.js";

const LEARNING = { everyMs: 2000, patienceMs: 6000 };
const SLOWLY = { everyMs: 5000, patienceMs: 30000 };

let isConnected = true;

async function refreshLearning(signal) {
  const answers = await Promise.all(["tasks", "models", "forgetting"].map((path) => get(path, signal)));
  const [{ tasks }, { models }, { problems }] = answers;
  const problem = byId("problem").value;
  const versions = models.filter((model) => model.problem === problem);
  showTasks(tasks, models);
  showVersions(versions);
  showGaps(problems.find((each) => each.problem === problem), versions);
  showConnected(models);
  await welcome(); // Only now is it known that the key, if any, works.
}

function showConnected(models) {
  const liveVersion = (problem) => models.find((model) => model.live && model.problem === problem).version;
  const live = Object.entries(PROBLEMS).map(([problem, name]) => `${name} v${liveVersion(problem)}`);
  showStatus(`Live: ${joined(...live)}`, "good");
  byId("learning-stale").hidden = true;
  if (isConnected) return;
  isConnected = true;
  announce("recovered");
  announce("change");
}

function showDisconnected(error) {
  showStatus(error.status === 0 || error.name === "TimeoutError" ? "The service does not answer" : error.message, "bad");
  byId("learning-stale").hidden = false;
  isConnected = false;
}

function showStatus(status, tone) {
  say("connection", status);
  byId("connection").className = `badge ${tone}`;
}

/**
 * Calls `refresh` now, every so often, and on each change: one call at a time, so that no old answer comes last.
 * It rests while the tab is hidden. A call that hangs counts as failed.
 */
async function keepFresh(refresh, { everyMs, patienceMs }, showFailure) {
  for (;;) {
    const round = new AbortController();
    const changed = new Promise((wake) => events.addEventListener("change", wake, { signal: round.signal }));
    try {
      if (!document.hidden) await refresh(AbortSignal.timeout(patienceMs));
    } catch (error) {
      showFailure(error);
    }
    await Promise.race([changed, new Promise((wake) => setTimeout(wake, everyMs))]);
    round.abort();
  }
}

for (const slot of document.querySelectorAll("[data-file-fields]")) {
  const { elements } = slot.closest("form");
  slot.replaceWith(byId("file-fields").content.cloneNode(true));
  elements.metric.addEventListener("change", () => {
    if (elements.metric.value === "road") elements.speed.value = ""; // Roads bring their own travel times.
  });
}
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
byId("problem").addEventListener("change", () => announce("change"));
document.addEventListener("visibilitychange", () => announce("change"));

setUpKey();
setUpPlanning();
setUpUpdates();
setUpDrift();
keepFresh(refreshLearning, LEARNING, showDisconnected);
keepFresh(refreshDrift, SLOWLY, showDriftUnknown);
keepFresh(refreshSite, SLOWLY, (error) => error.isPassing || say("site-error", error.message));
