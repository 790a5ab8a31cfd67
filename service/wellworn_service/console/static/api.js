// Calls to the service. Paths are relative, so that the console also works under a proxy's prefix.

const KEY = "wellworn-key";

/**
 * "change": what the page shows is out of date. "unauthorized": the key is missing or wrong.
 * "recovered": the service answers again, or there is a new key.
 */
export const events = new EventTarget();

export const announce = (name) => events.dispatchEvent(new Event(name));

export const key = () => sessionStorage.getItem(KEY);

/** Keeps a key only if the service takes it, so that a typo cannot replace one that works. */
export async function tryKey(candidate) {
  await send("models", {}, candidate);
  sessionStorage.setItem(KEY, candidate);
}

/** A call that failed. `problem` is the service's answer; without one, `status` is 0. */
class ServiceError extends Error {
  constructor(message, status, problem = {}) {
    super(message);
    this.status = status;
    this.code = problem.code;
    this.faults = problem.errors ?? [];
  }

  /** Whether the cause is the key or an outage, and not what was asked. */
  get isPassing() {
    return [0, 401, 403, 502, 503, 504].includes(this.status);
  }
}

export async function get(path, signal) {
  const response = await call(path, { signal });
  return response.json();
}

export async function getFile(path) {
  const response = await call(path, {});
  return response.blob();
}

/** Asks the service to change something, and then has the page look at it again. */
export async function change(method, path, data) {
  try {
    const response = await call(path, { method, body: data && JSON.stringify(data) });
    return response.status === 204 ? null : await response.json();
  } finally {
    announce("change");
  }
}

/** Posts a body as it is, and gives the response. Those of the `query` that are empty are left out. */
export function post(path, query, body, signal) {
  const filled = Object.entries(query).filter(([, value]) => value !== "");
  return call(`${path}?${new URLSearchParams(filled)}`, { method: "POST", body, signal });
}

async function call(path, options) {
  const usedKey = key();
  try {
    return await send(path, options, usedKey);
  } catch (error) {
    if (error.status === 401 && usedKey === key()) announce("unauthorized");
    throw error;
  }
}

async function send(path, options, usedKey) {
  const headers = usedKey ? { Authorization: `Bearer ${usedKey}` } : {};
  const response = await fetch(path, { ...options, headers, cache: "no-store" }).catch((error) => {
    throw error.name === "AbortError" ? error : new ServiceError("The service did not answer.", 0);
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = {
    unauthorized: usedKey ? "The key is wrong." : "A key is needed.",
    forbidden: "This needs the admin key. Enter it under “Key”, at the top of the page.",
  }[problem.code];
  throw new ServiceError(message ?? problem.detail ?? `The answer was HTTP ${response.status}.`, response.status, problem);
}
