// A site's page: its settings, and what its driven days have taught.

import { change, get } from "../api.js";
import { confirmed } from "../confirm.js";
import { byId, el, figure, fill, say, showEach } from "../dom.js";
import { reporting } from "../errors.js";
import { siteValues } from "../reading/read.js";
import { count, counted, joined, lasting, share } from "../words.js";
import { bars } from "./charts.js";
import { sitePath, usualSite, workFor } from "./sites.js";
import { showTerritories } from "./territories.js";

const MOST_ROWS = 10;
const NO_TIMES = "No times are recorded yet. Drop a telematics export here.";

const choice = byId("site-choice");

/** The record of the site on show, as text. Its pictures are fetched again only when that changes. */
let shown = null;

export async function refreshSite(signal) {
  const { sites } = await get("sites", signal);
  if (shown === null) say("site-error", "");
  const names = sites.map(({ site }) => site);
  const usual = await usualSite(names);
  const record = sites.find(({ site }) => site === usual);
  showEach(byId("site-names"), names, (name) => new Option(name));
  showEach(choice, ["", ...names], (name) => new Option(name || "No site", name));
  choice.value = record?.site ?? "";
  byId("site-cards").hidden = !record;
  byId("no-site").hidden = Boolean(record);
  if (!record) return void (shown = null);
  const path = sitePath(record.site);
  showSettings(await get(`console/${path}/settings`, signal));
  if (JSON.stringify(record) === shown) return;
  const paths = [path, `${path}/days`, `console/${path}/territories`];
  const [report, { days }, { customers }] = await Promise.all(paths.map((each) => get(each, signal)));
  showFigures(report);
  showTerritories(customers);
  showPace(report.times?.pace ?? []);
  showSlowCustomers(report.times);
  showNearness(days);
  shown = JSON.stringify(record);
}

function showSettings(settings) {
  const { depot, speed, capacity, vehicles, traffic } = siteValues(settings);
  const layouts = settings.layouts.length && counted(settings.layouts.length, "layout");
  const fleet = vehicles ?? (capacity && `vehicles of ${capacity}`);
  const text = joined(depot && `depot ${depot}`, speed && `${speed} km/h`, fleet, traffic && `traffic ${traffic}`, layouts);
  say("site-settings", text ? `Kept for its files: ${text}.` : "");
  byId("forget-settings").hidden = !text;
}

function showFigures({ days, customers, last_date, drift }) {
  const figures = [["Driven days", count(days)], ["Customers", count(customers)], ["Latest", last_date ?? "–"]];
  fill(byId("site-figures"), figures.map(figure));
  const verdict = drift.verdict === "insufficient" ? "" : drift.summary;
  say("site-drift", days ? verdict : "Nothing is recorded yet. In the evening, press “This is what we drove”.");
}

const orElse = (rows, options, note) => (rows.length ? bars(rows, options) : el("p", { class: "note" }, note));

function showPace(pace) {
  const rows = pace.map(({ hour, workday }) => ({ label: `${hour}h`, values: [workday], text: `×${workday.toFixed(1)}` }));
  fill(byId("pace"), orElse(rows, { upright: true }, NO_TIMES));
}

function showSlowCustomers(times) {
  const row = ({ customer, stated, learned }) => ({
    label: customer,
    values: [stated, learned],
    text: stated ? `${lasting(learned)}, not ${lasting(stated)}` : lasting(learned),
  });
  const rows = (times?.long_visits ?? []).slice(0, MOST_ROWS).map(row);
  fill(byId("slow-customers"), orElse(rows, {}, times ? "No customer takes much longer than stated." : NO_TIMES));
}

function showNearness(days) {
  const row = ({ date, nearness: { legs_missed, other_vehicle } }) => ({
    label: date,
    values: [1 - legs_missed],
    text: joined(`${share(1 - legs_missed)} of legs`, other_vehicle !== null && `${share(1 - other_vehicle)} same vehicle`),
  });
  const rows = days.filter((day) => day.nearness).slice(-MOST_ROWS).map(row);
  fill(byId("nearness"), orElse(rows, { full: 1 }, "No day has been both planned here and recorded yet."));
}

async function forgetSettings() {
  const effect = "Its depot, fleet, speed and corrected columns are asked for again, by everyone. Its driven days stay.";
  const isWanted = await confirmed({ question: `Forget the settings of ${choice.value}?`, effect, verb: "Forget them" });
  if (!isWanted) return;
  await change("DELETE", `console/${sitePath(choice.value)}/settings`);
  choice.focus();
}

choice.addEventListener("change", () => workFor(choice.value));
byId("forget-settings").addEventListener("click", () => reporting("site-error", forgetSettings));
