// Building blocks. Posts only ever reach the page as text nodes, so they cannot become markup.
export const $ = (id) => document.getElementById(id);
export const NAMES = { misinformation: "Misinformation", reliable: "Fine", unsure: "Unsure", disputed: "Disputed" };

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean));
  return node;
}

export const tag = (name, properties, ...children) => Object.assign(element(name, "", ...children), properties);
export const postText = (text) => Object.assign(element("span", "post", text), { dir: "auto" });
export const pill = (label) => label && element("span", `pill ${label}`, NAMES[label]);
export const link = (text, onclick) => Object.assign(element("button", "link", text), { onclick });
export const counted = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });

export const timeName = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const inherited = (verdict) => verdict && element("span", `pill inherited ${verdict}`, `${NAMES[verdict]}, inherited`);

// The key's Latin letter or "/". On a layout that has another script there, such as Russian, it goes by the key's place.
export function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return "";
  if (event.target.closest("dialog, textarea, input:not([type=checkbox])")) return "";
  if (event.key === "/" || event.code === "Slash" && event.key === ".") return "/";
  if (/^[ -~]$/.test(event.key)) return event.key.toLowerCase();
  return event.code.match(/^Key(.)$/)?.[1].toLowerCase() ?? "";
}

export const outsideLink = (text, href) =>
  /^https?:\/\//i.test(href ?? "") ? Object.assign(element("a", "", text), { href, target: "_blank", rel: "noreferrer" }) : "";

export function factCheck(check) {
  if (!check) return "";
  const verb = { repeats: "Seems to repeat", disputes: "Seems to dispute" }[check.stance] ?? "May be about";
  const kind = { debunked: "debunked", confirmed: "confirmed" }[check.verdict] ?? "fact-checked";
  const heading = element("strong", "", `${verb} a ${kind} claim: `);
  return element("p", "check", heading, postText(check.claim), " ", outsideLink("Read the fact-check", check.url));
}

// Make `parent` hold one node for each entry. Nodes are kept, so an update takes neither the focus nor a click.
export function keepInStep(parent, entries, keyOf, make, fill) {
  const old = new Map([...parent.children].map((node) => [node.dataset.entry, node]));
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const place = [...parent.children].findIndex((node) => node.contains(document.activeElement));
  const nodes = entries.map((entry) => {
    const [key, content] = [String(keyOf(entry)), JSON.stringify(entry)];
    const node = old.get(key) ?? make(entry);
    if (node.content !== content) fill(node, entry);
    node.dataset.entry = key;
    return Object.assign(node, { content });
  });
  if (nodes.length === old.size && nodes.every((node, i) => node === parent.children[i])) return;
  parent.replaceChildren(...nodes);
  if (!focused) return;
  const heir = nodes[Math.min(place, nodes.length - 1)]?.querySelector("button, input, a");
  (focused.isConnected ? focused : heir)?.focus({ preventScroll: true });
}
