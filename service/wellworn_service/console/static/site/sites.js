// Which sites there are, and which one this browser works for.

import { announce, get } from "../api.js";

const STORED = "wellworn-site";
const FIRST_SITE = "Main depot";

export const siteNames = async (signal) => (await get("sites", signal)).sites.map(({ site }) => site);

/** The one last used here, or the only one. Among several that are all new to this browser, none is guessed. */
export async function usualSite(names = null) {
  const last = localStorage.getItem(STORED);
  if (last === "") return last;
  names ??= await siteNames();
  if (names.includes(last)) return last;
  return names.length > 1 ? "" : (names[0] ?? FIRST_SITE);
}

/** An empty name is no site. */
export function workFor(site) {
  localStorage.setItem(STORED, site);
  announce("change");
}

export const sitePath = (site) => `sites/${encodeURIComponent(site)}`;
