// Leaflet, as a module. Its controls and popups parse strings as HTML, which the page's policy forbids: use neither.

import "./leaflet-probes.js";
import "../vendor/leaflet.js";

export const { L } = window;
