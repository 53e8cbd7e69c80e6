// Talking to the server, with its token.
export class NoConnection extends Error {}
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const TOKEN = `token ${new URL(".", location).pathname}`;
const PATIENCE_MS = 60_000;
const tab = (sessionStorage.tab ??= randomId());
let key; // never stored and never sent; see access.py

export const reviewer = () => localStorage.getItem("reviewer") ?? "";

// The token comes after "#", which a browser does not send or log. Only the link that `review` opens itself has a name.
function takeToken() {
  const [, name, token] = location.hash.match(/^#(?:name=([^&]*)&)?token=(.*)/) ?? [];
  if (token === undefined) return;
  localStorage.setItem(TOKEN, decodeURIComponent(token));
  if (name) sessionStorage.suggestedName = decodeURIComponent(name);
  history.replaceState(null, "", location.pathname);
}
takeToken();
addEventListener("hashchange", takeToken);

async function renewToken() {
  const nonce = await (await fetch("nonce")).json();
  const bytes = (text) => new TextEncoder().encode(text);
  const secret = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const digest = await crypto.subtle.sign("HMAC", secret, bytes(`${location.port} ${nonce}`));
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function send(path, options) {
  const attempt = (token) => fetch(`api/${path}`, {
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
    headers: { "Content-Type": "application/json", ...options.headers, Authorization: `Bearer ${token}` },
  });
  const response = await attempt(localStorage.getItem(TOKEN));
  if (response.status !== 401 || !key) return response;
  const token = await renewToken();
  const second = await attempt(token);
  if (second.status !== 401) localStorage.setItem(TOKEN, token);
  return second;
}

// Return the response, or throw what went wrong in the server's words.
export async function request(path, options = {}) {
  const response = await send(path, options).catch(() => null);
  if (!response || response.status > 501) { // a proxy answers for a server that is down
    throw new NoConnection("The server does not answer. Start “infodemic review” again: every saved answer is kept.");
  }
  if (response.status === 401) {
    throw new NoConnection("Open the whole link that “infodemic review” printed, with its #token=… at the end.");
  }
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? "The server failed. Try again.");
  return response;
}

export async function call(path, body) {
  const response = await request(path, body && { method: "POST", body: JSON.stringify({ tab, reviewer: reviewer(), ...body }) });
  if (path.endsWith(".csv")) return response.blob();
  const answer = await response.json();
  if (path === "status") key = answer.key;
  return answer;
}

// The same change sent again after a failure keeps its request's id, and so counts once. Any other is a new one.
let unsaved = null;
export async function save(path, body) {
  const content = JSON.stringify([path, body]);
  if (unsaved?.content !== content) unsaved = { content, request: randomId() };
  const saved = await call(path, { ...body, request: unsaved.request });
  unsaved = null;
  return saved;
}
