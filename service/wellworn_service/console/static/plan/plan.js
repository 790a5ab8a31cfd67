// A plan from the service, with the look-ups that the map, the list and the timeline share.

import { amount, joined, kilometres, lasting, signed } from "../words.js";

/** None is red, which means late or unassigned. */
const HUES = [175, 65, 262, 140, 335, 100, 230, 305, 120, 200];
const LIGHTNESS = [0.6, 0.7, 0.55];

/** In place of a route's position: no route. */
export const NO_ROUTE = -1;

export const colour = (number) => `oklch(${LIGHTNESS[number % LIGHTNESS.length]} 0.15 ${HUES[number % HUES.length]})`;

/**
 * Has every field of the service's `view`. Routes and their stops gain a `colour`, which a route keeps through every change.
 * Each stop gains `route`, its route's position or `NO_ROUTE`; `number`,
 * from 1, within that route; and `site`, the list of all the stops at its coordinates.
 */
export class Plan {
  #byId;

  constructor(view) {
    Object.assign(this, view);
    this.routes = view.routes.map((route, position) => ({
      ...route,
      colour: colour(route.number - 1),
      stops: route.stops.map((stop, at) => ({ ...stop, route: position, number: at + 1, colour: colour(route.number - 1) })),
    }));
    this.unassigned = view.unassigned.map((stop) => ({ ...stop, route: NO_ROUTE }));
    this.stops = [...this.routes.flatMap((route) => route.stops), ...this.unassigned];
    this.#byId = new Map(this.stops.map((stop) => [stop.id, stop]));
    this.hasMap = view.axes.length > 0;
    this.sites = [...Map.groupBy(this.stops, (stop) => (this.hasMap ? String(stop.at) : stop.id)).values()];
    for (const site of this.sites) {
      for (const stop of site) stop.site = site;
    }
  }

  stop(id) {
    return this.#byId.get(id) ?? null;
  }

  /** The stops in whose id or notes every word occurs. One whose id is just this text comes first. */
  search(text) {
    const wanted = folded(text.trim());
    const words = wanted.split(/\s+/);
    const matches = this.stops.filter((stop) => {
      stop.searched ??= folded([stop.id, ...stop.notes.map(([, note]) => note)].join(" "));
      return words.every((word) => stop.searched.includes(word));
    });
    const isExact = (stop) => Number(folded(stop.id) === wanted);
    return matches.sort((first, second) => isExact(second) - isExact(first));
  }

  /** Like "van #2, stop 7 · 09:40". */
  whereIs(stop) {
    if (stop.route === NO_ROUTE) return "unassigned";
    return joined(`${this.routes[stop.route].name}, stop ${stop.number}`, stop.clock);
  }

  /** Like "+1.2 km · +6 min". */
  differenceFrom(before) {
    const seconds = (plan) => plan.routes.reduce((sum, route) => sum + (route.end - route.start), 0);
    return joined(
      signed(this.distance - before.distance, (distance) => this.lengthText(distance)),
      seconds(before) + seconds(this) > 0 && signed(seconds(this) - seconds(before), lasting),
      this.has_costs && `cost ${signed(this.cost - before.cost, amount)}`,
    );
  }

  lengthText(distance) {
    return this.in_metres ? kilometres(distance) : amount(distance);
  }
}

/** Letters that are no other letter with an accent. */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };

/** Without letter case, accents and apostrophes. */
function folded(text) {
  const bare = text.toLowerCase().replace(/['‘’ʼ`´]/g, "").normalize("NFKD").replace(/\p{M}/gu, "");
  return bare.replace(/[^\0-~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}
