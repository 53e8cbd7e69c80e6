// The smaller pages: a search of the posts, fact-checks, accounts, and groups of accounts that share together.
import { call } from "./api.js";
import { counted, dotted, element, outsideLink, postText, tag } from "./dom.js";
import { askNewClaim, askToMove } from "./edits.js";
import {
  RATINGS, accountLink, button, claimLink, claimList, compact, countOf, moreButton, note, part, postList, searchBox, shape,
} from "./parts.js";

const GRAPH = { radius: 100, margin: 110, letters: 16 };
const searched = (path, query) => () => call(path, { search: query.get("q") ?? "", count: countOf(query) });
const groupLink = (group) => tag("a", { href: `#group/${group}` }, `Group ${group}`);
const row = (cell, ...cells) => element("tr", "", ...cells.map((content, i) => element(cell, i ? "figure" : "", ...[content].flat())));
const table = (titles, rows) => rows.length && element("table", "", element("thead", "", row("th", ...titles)), element("tbody", "", ...rows.map((cells) => row("td", ...cells))));

// A page with a search box over a table.
function tablePage(title, path, query, draw, above = null) {
  const list = part(element("div", "wide"), draw), more = moreButton(query);
  const node = element("div", "", above, element("section", "", element("h1", "", title),
    element("div", "filters", searchBox(query, `Search the ${title.toLowerCase()}`)), list, more));
  function show(data) {
    list.show(data);
    above?.show(data);
    more.hidden = data.items.length >= data.total;
    return title;
  }
  return { node, fetch: searched(path, query), show };
}

// A page about one thing, over its posts.
function thingPage(title, path, asked, query, heading, draw) {
  const head = part(element("section", ""), draw), posts = postList(query, {});
  function show({ listed, ...data }) {
    head.show(data);
    posts.show(listed);
    return title;
  }
  const node = element("div", "narrow", head, element("section", "", element("h2", "", heading), posts));
  return { node, fetch: () => call(path, { ...asked, count: countOf(query) }), show };
}

export function searchPage(_, query) {
  const posts = postList(query, {
    empty: "No post has these words.",
    tools: [button("Make a claim of them…", () => askNewClaim(query.get("q") ?? "", posts.ticked())), button("Add to a claim…", () => askToMove(posts))],
  });
  const node = element("div", "narrow", element("section", "", element("h1", "", "Posts"),
    element("div", "filters", searchBox(query, "Search every day’s posts")), posts));
  return { node, fetch: searched("search", query), show: (found) => posts.show(found) ?? "Posts" };
}

export const checksPage = (_, query) => tablePage("Fact-checks", "fact-checks", query, ({ items }) =>
  table(["The claim that was checked", "Finding", "Posts that seem to repeat it", "Claims"], items.map((check) => [
    tag("a", { href: `#fact-check/${check.key}`, className: "plain" }, postText(check.claim)), RATINGS[check.verdict],
    check.posts.toLocaleString(), check.claims.flatMap((claim) => [" ", claimLink(claim, `${claim}`)]),
  ])) || note(query.has("q") ? "No fact-check has these words." : "None yet. Add a file of them under “Add files”, or attach one on a claim’s page."));

export const checkPage = (key, query) => thingPage("Fact-check", "fact-check", { search: key }, query, "Posts that seem to repeat it", (check) => [
  note("Fact-check"), element("h1", "", postText(check.claim)),
  element("p", "facts", postText(dotted(RATINGS[check.verdict], check.rating && `rated “${check.rating}”`, counted(check.posts, "post"))), outsideLink("Read it", check.url)),
  check.claims.length && element("h3", "", "Claims that have it"), claimList(check.claims),
]);

export function accountsPage(_, query) {
  const groups = part(tag("section", { id: "groups" }), (data) => !data.groups.length ? note("In the last run’s posts, no accounts shared together more often than chance explains.") : [
    element("h2", "", "Accounts that share together ", element("span", "", "more often than chance explains, in the last run’s posts")),
    element("ul", "counts", ...data.groups.map(({ group, seen }) => element("li", "", groupLink(group), postText(seen)))),
  ]);
  return tablePage("Accounts", "accounts", query, ({ items }) =>
    table(["Account", "Posts", "Claims repeated", "Of them debunked", "Reach", "Group"], items.map((one) => [
      accountLink(one.author), ...[one.posts, one.claims, one.debunked_claims].map((n) => n.toLocaleString()), compact(one.reach), one.group && groupLink(one.group),
    ])) || note("No account fits."), groups);
}

export const accountPage = (author, query) => thingPage("Account", "account", { search: author }, query, "Its posts", (account) => [
  note("Account"), element("h1", "", postText(author)),
  element("p", "facts", dotted(counted(account.posts, "post"), account.reach > 0 && `${compact(account.reach)} ${account.reach_unit || "reach"}`,
    `repeats ${counted(account.claims.length, "claim")}, ${account.debunked_claims.toLocaleString()} of them debunked`), account.group && groupLink(account.group)),
  claimList(account.claims),
]);

// The accounts stand in a ring, and a line is thicker where two shared more.
function graph(accounts, ties) {
  const { radius, margin, letters } = GRAPH, most = Math.max(...ties.map((tie) => tie[2]));
  const at = (account, distance = radius) => {
    const angle = 2 * Math.PI * (accounts.indexOf(account) + 0.25) / accounts.length;
    return [distance * Math.cos(angle), distance * Math.sin(angle)];
  };
  const lines = ties.map(([one, other, shares]) => shape("path", { "d": `M${at(one)}L${at(other)}`, "stroke-width": 0.5 + 2 * shares / most },
    shape("title", {}, `${one} and ${other}: ${counted(shares, "share")}`)));
  const dots = accounts.map((account) => {
    const [[cx, cy], [x, y]] = [at(account), at(account, radius + 12)];
    const name = [...account].length > letters ? `${[...account].slice(0, letters - 1).join("")}…` : account;
    return shape("a", { href: accountLink(account).hash }, shape("circle", { cx, cy, r: 5 }), shape("text", { x, y, "text-anchor": x < 0 ? "end" : "start" }, name));
  });
  const [width, height] = [radius + margin, radius + 24];
  return shape("svg", { "class": "graph", "viewBox": `${-width} ${-height} ${2 * width} ${2 * height}`, "aria-label": "Who shared with whom" }, ...lines, ...dots);
}

export const groupPage = (number, query) => thingPage(`Group ${number}`, "group", { number: Number(number) || 0 }, query, "The posts that tie it", (group) => [
  element("h1", "", `Group ${number}`), element("p", "", group.seen), note("That is what was seen. It does not say who runs these accounts, or why."),
  graph(group.drawn, group.ties),
  group.accounts.length > group.drawn.length && element("p", "facts", `The graph has the ${group.drawn.length} most closely tied. All of them:`, ...group.accounts.map(accountLink)),
]);
