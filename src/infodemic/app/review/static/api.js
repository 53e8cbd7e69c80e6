// Talking to the server, with its token.
import { $ } from "./dom.js";

export class NoConnection extends Error {}
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const TOKEN = `token ${location.pathname}`;
const PATIENCE_MS = 60_000;
const tab = (sessionStorage.tab ??= randomId());
let key; // never stored and never sent; see access.py

// The token comes after "#", which a browser does not send or log.
function takeToken() {
  if (!location.hash.startsWith("#token=")) return;
  localStorage.setItem(TOKEN, decodeURIComponent(location.hash.slice("#token=".length)));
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

async function send(path, body) {
  const attempt = (token) => fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
    body: body && JSON.stringify({ tab, reviewer: $("reviewer").value.trim() || "anonymous", ...body }),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const response = await attempt(localStorage.getItem(TOKEN));
  if (response.status !== 401 || !key) return response;
  const token = await renewToken();
  const second = await attempt(token);
  if (second.status !== 401) localStorage.setItem(TOKEN, token);
  return second;
}

export async function call(path, body) {
  const response = await send(path, body).catch(() => null);
  if (!response || response.status > 501) { // a proxy answers for a server that is down
    throw new NoConnection("The server does not answer. Start “infodemic review” again: every saved answer is kept.");
  }
  if (response.status === 401) {
    throw new NoConnection("Open the whole link that “infodemic review” printed, with its #token=… at the end.");
  }
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? "The server failed. Try again.");
  if (path.endsWith(".csv")) return response.blob();
  const answer = await response.json();
  if (path === "status") key = answer.key;
  return answer;
}
