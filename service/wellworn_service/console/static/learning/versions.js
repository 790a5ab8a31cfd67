// One problem's versions, newest first, and making one of them live.

import { change } from "../api.js";
import { confirmed } from "../confirm.js";
import { badge, byId, el, showEach } from "../dom.js";
import { reporting } from "../errors.js";
import { joined, moment } from "../words.js";

export function showVersions(versions) {
  const live = versions.find((version) => version.live);
  const parents = new Map(versions.map(({ version, parent }) => [version, parent]));
  const ancestors = new Set([live.parent]);
  for (const ancestor of ancestors) ancestors.add(parents.get(ancestor)); // ends past the base, on undefined
  const rows = versions.toReversed().map((each) => ({
    ...each,
    liveVersion: live.version,
    isAncestor: ancestors.has(each.version),
    isRejected: each.passed === false,
  }));
  showEach(byId("versions"), rows, versionItem);
}

function versionItem(row) {
  const name = row.parent === null ? "Base model" : (row.task ?? "A deleted task");
  const facts = joined(row.parent && `from v${row.parent}`, row.isRejected && "rejected by the gate", moment(row.created_at));
  return el(
    "li",
    {},
    el("span", { class: "number" }, `v${row.version}`),
    el("div", {}, el("strong", {}, name), el("p", { class: "note" }, facts)),
    action(row),
  );
}

function action(row) {
  if (row.live) return badge("live", "good");
  if (row.pruned) return badge("pruned", "quiet");
  const [verb, label] = row.isAncestor
    ? ["Roll back", `Roll back to version ${row.version}`]
    : ["Make live", `Make live: version ${row.version}`];
  return el("button", { "aria-label": label, click: () => confirmPromotion(row) }, verb);
}

/** `expected_live` is what the user saw, so a version that went live meanwhile is not replaced unseen. */
async function confirmPromotion({ version, liveVersion, isAncestor, isRejected }) {
  const caution = isRejected ? "The gate rejected this version. " : "";
  const isWanted = await confirmed({
    question: isAncestor ? `Roll back to version ${version}?` : `Make version ${version} live?`,
    effect: `${caution}It will plan every new request in place of version ${liveVersion}.`,
    verb: "Make it live",
  });
  const promote = () => change("POST", `models/${version}/promote`, { expected_live: liveVersion });
  if (isWanted) await reporting("versions-error", promote);
}
