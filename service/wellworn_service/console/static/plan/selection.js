// The route and the stop that the user is looking at. The map, the list and the timeline all set it and follow it.

import { NO_ROUTE } from "./plan.js";

const followers = [];

export const selection = { route: NO_ROUTE, stop: null };

/** `follow` is called with the name of the part in which the user chose. */
export const onSelection = (follow) => followers.push(follow);

export const selectStop = (stop, source) => select(stop.route, stop, source);

export const selectRoute = (route, source) => select(route, null, source);

/** Selects a route, or if it is selected, none. */
export const toggleRoute = (route, source) => selectRoute(route === selection.route ? NO_ROUTE : route, source);

function select(route, stop, source) {
  Object.assign(selection, { route, stop });
  for (const follow of followers) follow(source);
}
