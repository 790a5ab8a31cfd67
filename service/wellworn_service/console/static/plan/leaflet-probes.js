// As it loads, Leaflet parses two fixed strings to see what the browser can draw. No other string may become HTML.

const PROBES = ["<svg/>", '<v:shape adj="1"/>'];

window.trustedTypes?.createPolicy("default", { createHTML: (text) => (PROBES.includes(text) ? text : null) });
