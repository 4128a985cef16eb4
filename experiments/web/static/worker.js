// The service worker, with which the pages open although the server can't be reached. The server sets `KEPT`.

const PATIENCE = 3000; // milliseconds

const worker = /** @type {any} */ (self);
/** @type {{ version: string, paths: string[] }} */
const { version, paths } = worker.KEPT;

/** Whether the last page had to come from the cache. Its files then do too, and don't each wait for a dead line. */
let isCutOff = false;

/** @type {(request: Request, path: string) => Promise<Response>} */
async function answer(request, path) {
  const [isPage, cache] = [request.mode === "navigate", await caches.open(version)];
  const kept = await cache.match(path, { ignoreVary: true });
  if (!kept) return fetch(request);
  if (isCutOff && !isPage) return kept;
  /** @type {Response | null} */
  const fresh = await Promise.race([
    fetch(request).catch(() => null),
    new Promise((resolve) => setTimeout(resolve, PATIENCE, null)),
  ]);
  if (isPage) isCutOff = !fresh?.ok;
  if (fresh?.ok && path === "/menu") await cache.put(path, fresh.clone());
  return fresh?.ok ? fresh : kept;
}

async function install() {
  await (await caches.open(version)).addAll(paths);
  await worker.skipWaiting();
}

async function activate() {
  for (const name of await caches.keys()) if (name !== version) await caches.delete(name);
  await worker.clients.claim();
}

worker.oninstall = (/** @type {any} */ event) => event.waitUntil(install());
worker.onactivate = (/** @type {any} */ event) => event.waitUntil(activate());
worker.onfetch = (/** @type {any} */ event) => {
  const { pathname } = new URL(event.request.url);
  const path = /^\/(counter|r\/\w+(\/matches\/\d+)?)$/.test(pathname) ? "/" : pathname;
  if (event.request.method === "GET" && paths.includes(path)) event.respondWith(answer(event.request, path));
};
