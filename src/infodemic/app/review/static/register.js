// The home page: what is new, and the register of stories and claims.
import { call } from "./api.js";
import { counted, dayName, dotted, element, keepInStep, pill, postText, tag } from "./dom.js";
import { askNewClaim } from "./edits.js";
import {
  STATUSES, VERDICTS, barPlot, button, changed, checkWords, choose, claimList, compact, countOf, moreButton, note, part,
  searchBox, stanceBar, wording,
} from "./parts.js";

const NEWS = { back: "Debunked, and back", new: "New claims", surging: "Surging" };
const SORTS = {
  "": "Most pressing", "posts": "Most posts", "reach": "Most reach", "growth": "Fastest growing",
  "disputed": "Most disputed", "newest": "Newest", "number": "By number",
};
const NOBODY = " "; // no owner's name, since names are trimmed
const FILTERS = ["q", "verdict", "status", "owner", "story", "news"];

function menu(query, name, title, options) {
  const select = tag("select", { ariaLabel: title, onchange: () => choose(query, { [name]: select.value }) });
  select.append(...Object.entries(options).map(([value, words]) => new Option(words, value)));
  return Object.assign(select, { value: query.get(name) ?? "" });
}

function storyCells({ number, name, claims, posts }) {
  const link = tag("a", { href: `#claims?story=${number}` }, `All ${counted(claims, "claim")}`);
  return [tag("td", { colSpan: 8 }, element("span", "note", "Story"), postText(name), element("span", "note", counted(posts, "post")), link)];
}

function claimCells(claim) {
  const bars = claim.bars.length > 1 && barPlot(claim.bars.map((posts) => ({ posts })), "spark", "Posts by day");
  const trend = claim.trend && claim.trend !== "steady" && element("span", `trend ${claim.trend}`, claim.trend);
  return [
    element("td", "number", `${claim.claim}`),
    element("td", "wording", ...wording(claim), claim.fact_check && note(checkWords(claim))),
    element("td", `figure posts-figure${claim.posts === 1 ? " one" : ""}`, claim.posts.toLocaleString()),
    element("td", "figure reach", compact(claim.reach)),
    element("td", "by-day", bars, trend),
    element("td", "split", stanceBar(claim.stances)),
    element("td", "verdict", pill(claim.verdict)),
    element("td", `status ${claim.status}`, STATUSES[claim.status], claim.owner && note(postText(claim.owner))),
  ];
}

// Each story's heading comes before its first claim.
function rowsOf({ items, stories }, byStory) {
  return items.flatMap((claim, i) => {
    const story = byStory && stories[claim.story];
    const heading = story && items[i - 1]?.story !== claim.story ? [{ number: claim.story, ...story }] : [];
    return [...heading, { ...claim, inStory: Boolean(story) }];
  });
}

export function registerPage(_, query) {
  let caughtUp = false;
  const isFiltered = () => FILTERS.some((name) => query.has(name)), isByStory = () => !isFiltered() && !query.has("sort");
  const owner = menu(query, "owner", "Owner", { "": "Any owner", [NOBODY]: "No owner" });
  const rows = element("tbody", ""), more = moreButton(query);

  const news = part(tag("section", { id: "news" }), (kinds) => Object.keys(kinds).length && [
    element("div", "heading", element("h2", "", "Since you last looked"), button("Mark as seen", () => changed(caughtUp = true), "link")),
    element("div", "kinds", ...Object.entries(kinds).map(([kind, { total, items }]) => element("div", kind,
      element("h3", "", tag("a", { href: `#claims?news=${kind}` }, `${NEWS[kind]} (${total.toLocaleString()})`)),
      claimList(items, (claim) => dotted(`repeated in ${counted(claim.added, "new post")}`, !claim.verdict && checkWords(claim)))))),
  ]);
  const summary = part(tag("p", { id: "total", className: "note", role: "status" }), (total, narrowed, words) => [
    dotted(total || isFiltered() ? counted(total, "claim") : "No claims were found in these posts", narrowed),
    isFiltered() && tag("a", { href: "#claims" }, "Show all"),
    words && tag("a", { href: `#search?${new URLSearchParams({ q: words })}` }, "Find posts with these words"),
  ]);
  const head = part(element("tr", ""), (period, unit, compared) => [
    tag("th", { className: "number" }, "No."), element("th", "", "Claim"), element("th", "figure", "Posts"),
    tag("th", { className: "figure reach", title: unit }, "Reach"),
    tag("th", { title: dotted(period?.map(dayName).join(" to "), compared && `trends are against ${compared}`) }, "By day"),
    element("th", "key", element("i", "repeats"), "Repeat", element("i", "disputes"), "Dispute"),
    element("th", "", "Verdict"), element("th", "", "Status"),
  ]);
  const table = tag("table", { id: "register" }, element("thead", "", head), rows);

  const node = element("div", "", news, element("section", "",
    element("div", "heading", element("h1", "", "Claims"), button("New claim", () => askNewClaim(query.get("q") ?? ""))),
    element("div", "filters", searchBox(query, "Search the claims"),
      menu(query, "verdict", "Verdict", { "": "Any verdict", "none": "No verdict", ...VERDICTS }),
      menu(query, "status", "Status", { "": "Any status", ...STATUSES }), owner, menu(query, "sort", "Order", SORTS)),
    summary, table, more));

  function fetch() {
    const { q, sort, verdict, status, story, news: kind } = Object.fromEntries(query);
    const asked = { search: q, sort, verdict, status, story, news: kind, owner: query.get("owner")?.trim() };
    return call("claims", { ...asked, by_story: isByStory(), count: countOf(query), caught_up: caughtUp })
      .finally(() => (caughtUp = false));
  }

  function show(register) {
    const offered = [...owner.options].map((option) => option.value);
    for (const name of register.owners) if (!offered.includes(name)) owner.add(new Option(name, name));
    owner.value = query.get("owner") ?? "";
    news.show(query.has("news") || query.has("story") ? {} : register.news);
    const story = register.stories[query.get("story")];
    summary.show(register.total, dotted(NEWS[query.get("news")], story && `Story: ${story.name}`), query.get("q"), isFiltered());
    head.show(register.period, register.reach_unit, register.compared_with);
    table.classList.toggle("no-reach", !register.reach_unit && register.items.every((claim) => claim.reach === null));
    table.hidden = !register.total;
    keepInStep(rows, rowsOf(register, isByStory()), (row) => row.claim ?? `story ${row.number}`,
      (row) => part(element("tr", ""), row.claim ? claimCells : storyCells),
      (node, row) => Object.assign(node, { className: row.claim ? (row.inStory ? "in-story" : "") : "story" }).show(row));
    more.hidden = !register.left;
    return "Claims";
  }
  return { node, fetch, show };
}
