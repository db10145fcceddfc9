// Requests to the server, and the site that the page shows.

const KEY = "tensorloc token";

export const token = {
  get: () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY),
  keep: (secret, stay) => (stay ? localStorage : sessionStorage).setItem(KEY, secret),
  forget: () => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(KEY)),
};

export async function request(method, path, body, secret = token.get()) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret)}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`api/${path}`, { method, headers, body }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401 && secret === token.get()) {
    token.forget();
    location.reload();
  }
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered ${response.status} ${response.statusText}.`);
}

export async function api(...parts) {
  const response = await request(...parts);
  return response.status === 204 ? null : response.json();
}

export async function download(path) {
  const response = await request("GET", path);
  const name = response.headers.get("Content-Disposition").split("''")[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const openId = () => Number(location.hash.slice(1)) || null;
export const here = (path = "") => `sites/${openId()}${path}`;

/** The open site as the server last described it. Each part of the page watches what it shows of it. */
export let site = null;
const watchers = [];

export const watch = (select, show) => watchers.push({ select, show });

let latest = 0;

export async function refresh() {
  const turn = ++latest;
  const described = await api("GET", here());
  if (turn !== latest || described.id !== openId()) return;
  site = described;
  await Promise.all(
    watchers.map(async (watcher) => {
      const state = JSON.stringify([site.id, watcher.select(site)]);
      if (state === watcher.shown) return;
      watcher.shown = state;
      try {
        await watcher.show(site);
      } catch (error) {
        watcher.shown = null;
        throw error;
      }
    }),
  );
}
