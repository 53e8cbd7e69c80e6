// What the desk's pages are made of: their address, parts that redraw, claims, plots and lists of posts.
import { $, NAMES, counted, dayName, dotted, element, inherited, keepInStep, outsideLink, pill, postText, tag } from "./dom.js";
import { picturesOf } from "./pictures.js";

const PAGE = 50, LEAST_SLOTS = 14; // so that a few days do not make very wide bars
export const VERDICTS = { misinformation: NAMES.misinformation, reliable: NAMES.reliable, unsure: NAMES.unsure };
export const STATUSES = { new: "New", checking: "Checking", published: "Published", ignored: "Ignored" };
export const STANCES = { repeats: "Repeats", disputes: "Disputes", unclear: "Unclear" };
export const RATINGS = { debunked: "Debunked", confirmed: "Confirmed", neither: "Checked" };

export const changed = () => dispatchEvent(new Event("changed"));
export const button = (text, onclick, className = "") => tag("button", { type: "button", onclick, className }, text);
export const note = (...words) => element("p", "note", ...words);
export const compact = (n) => n?.toLocaleString(undefined, { notation: "compact" }) ?? "–";
export const accountLink = (author) => tag("a", { href: `#account/${encodeURIComponent(author)}`, dir: "auto" }, author);
export const claimLink = (claim, ...words) => tag("a", { href: `#claim/${claim}` }, ...words);

// A page's choices are kept in its address, so that reload and Back bring them back.
export function choose(query, choices) {
  for (const [name, value] of Object.entries(choices)) value ? query.set(name, value) : query.delete(name);
  if (!("count" in choices)) query.delete("count");
  history.replaceState(history.state, "", `${location.hash.split("?")[0] || "#claims"}${query.size ? "?" : ""}${query}`);
  changed();
}
export const countOf = (query) => Number(query.get("count")) || PAGE;
export const moreButton = (query) => button("Show more", () => choose(query, { count: 3 * countOf(query) }), "more");

export function searchBox(query, placeholder) {
  const box = tag("input", { type: "search", maxLength: 500, placeholder, ariaLabel: placeholder, value: query.get("q") ?? "" });
  return Object.assign(box, { oninput: () => choose(query, { q: box.value }) });
}

// A node that is drawn again only when its data has changed, and then gives the focus back.
export function part(node, draw) {
  let drawn;
  const nameOf = (one) => one.ariaLabel ?? one.textContent;
  node.show = (...data) => {
    if (drawn === (drawn = JSON.stringify(data))) return;
    const focused = node.contains(document.activeElement) && document.activeElement;
    const children = [draw(...data)].flat().filter(Boolean);
    node.replaceChildren(...children);
    node.hidden = !children.length;
    const controls = focused ? [...node.querySelectorAll("a, button")] : [];
    if (focused) (controls.find((one) => nameOf(one) === nameOf(focused)) ?? controls[0] ?? $("page")).focus({ preventScroll: true });
  };
  return node;
}

export function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

// Each bar is { posts, disputing, title }. One with any posts is at least a sliver high.
export function barPlot(bars, className, label) {
  const most = Math.max(1, ...bars.map((bar) => bar.posts)), slots = Math.max(bars.length, LEAST_SLOTS);
  const rect = (x, posts, style) => {
    const height = posts && Math.max(6, 100 * posts / most);
    return shape("rect", { x: x + 0.1, width: 0.8, y: 100 - height, height, class: style });
  };
  return shape("svg", { class: className, viewBox: `0 0 ${slots} 100`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    ...bars.map((bar, x) => shape("g", {}, shape("title", {}, bar.title ?? label), rect(x, bar.posts, "all"), rect(x, bar.disputing ?? 0, "disputes"))));
}

export function stanceBar({ repeats, disputes, unclear }) {
  const words = `${repeats.toLocaleString()} repeat it, ${disputes.toLocaleString()} dispute it, ${unclear.toLocaleString()} unclear`;
  return tag("span", { className: "stances", role: "img", title: words, ariaLabel: words },
    ...Object.entries({ repeats, unclear, disputes }).map(([stance, posts]) => {
      const piece = posts && element("i", stance);
      piece?.style?.setProperty("flex-grow", posts);
      return piece;
    }));
}

export const checkWords = ({ fact_check: check, accepted }) => check
  && (accepted ? `${RATINGS[check.verdict]} by a fact-check` : `May match a fact-check (${RATINGS[check.verdict].toLowerCase()})`);

// A model's words never stand alone: a real post is beside them.
export const wording = (claim) => [
  claimLink(claim.claim, postText(claim.text)),
  claim.worded_by === "model" && element("p", "note example", "A model’s wording. One post: ", postText(claim.example)),
];

export const claimList = (claims, facts = (claim) => counted(claim.posts, "post")) => element("ul", "claims",
  ...claims.map((claim) => element("li", "", element("span", "number", `${claim.claim}`),
    element("div", "", ...wording(claim), element("p", "facts", pill(claim.verdict), facts(claim))))));

export function postFacts(post, withClaim = false) {
  const [day, time] = (post.date ?? "").split("T");
  const label = pill(post.label) ?? inherited(post.inherited);
  return element("p", "facts",
    post.author && accountLink(post.author),
    element("span", "", dotted(
      day && `${dayName(day)}${time && time !== "00:00:00" ? `, ${time.replace(/:00$/, "")} UTC` : ""}`,
      post.reach > 0 && `reach ${compact(post.reach)}`,
      post.copies > 1 && `posted ${post.copies.toLocaleString()} times`)),
    outsideLink("Original", post.link),
    withClaim && post.claim && claimLink(post.claim, `${post.stance === "unclear" ? "In" : STANCES[post.stance]} claim ${post.claim}`),
    tag("a", { href: `label.html#post/${post.post}`, className: "labelled", title: "Open this post, to label it" }, label ?? "Label"));
}

// With `tools`, posts can be ticked, and the tools act on those. Ticks outlast a redraw.
export function postList(query, { tools, withClaim = true, empty = "No posts." }) {
  const list = element("ul", "posts"), more = moreButton(query), nothing = note(empty), count = element("span", "");
  const boxes = () => [...list.querySelectorAll("input")];
  const ticked = () => boxes().filter((box) => box.checked).map((box) => Number(box.value));
  const all = tag("input", { type: "checkbox", onchange: () => tickAll(all.checked) });
  const bar = tools && element("div", "tools", element("label", "", all, count), ...tools);

  function countTicks() {
    if (!bar) return;
    const { length } = ticked();
    count.textContent = length ? `${length.toLocaleString()} ticked` : "Tick all";
    Object.assign(all, { checked: length > 0 && length === boxes().length, indeterminate: length > 0 && length < boxes().length });
    for (const tool of tools) tool.disabled = !length;
    bar.hidden = !boxes().length;
  }
  function tickAll(checked) {
    for (const box of boxes()) box.checked = checked;
    countTicks();
  }
  function show(listed) {
    const make = (post) => element("li", "",
      tools && tag("input", { type: "checkbox", value: post.post, ariaLabel: post.text }),
      part(element("div", ""), (one) => [postText(one.text), picturesOf(one), postFacts(one, withClaim)]));
    keepInStep(list, listed.items, (post) => post.post, make, (node, post) => node.lastChild.show(post));
    more.hidden = !(listed.more || listed.capped);
    nothing.hidden = listed.items.length > 0;
    countTicks();
  }
  list.onchange = countTicks;
  return Object.assign(element("div", "", bar, list, nothing, more), { show, ticked, tickAll });
}
