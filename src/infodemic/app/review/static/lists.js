// The side lists: posts, claims and disagreements.
import { showProblem } from "./actions.js";
import { call } from "./api.js";
import { claimFacts } from "./claim.js";
import { $, NAMES, counted, dayName, dotted, element, keepInStep, pill, postText } from "./dom.js";
import { openClaim, openPost, work } from "./work.js";

const PAGE = 30, TYPING_MS = 150;
const tabs = [...document.querySelectorAll("[data-list]")];
let list = "queue", wanted = PAGE, loading = false, stale = false, typing, listed;

function postRow(post) {
  const votes = post.votes?.map(({ reviewer, verdict }) => `${reviewer}: ${NAMES[verdict].toLowerCase()}`) ?? [];
  const facts = dotted(
    post.asked && "You are being asked this one, so its score is hidden",
    post.day && post.day !== work.status.run.day && dayName(post.day),
    post.copies > 1 && `posted ${post.copies.toLocaleString()} times`,
    ...votes,
  );
  return [element("span", "number", post.score?.toFixed(2) ?? "–"), postText(post.text), [pill(post.label)], facts];
}

function claimRow(claim) {
  const facts = dotted(claimFacts(claim), claim.fact_check && "has a fact-check");
  const labels = Object.entries(claim.labelled).map(([verdict, count]) =>
    element("span", `pill ${verdict}`, `${count.toLocaleString()} ${NAMES[verdict].toLowerCase()}`));
  return [element("span", "number", claim.score.toFixed(2)), postText(claim.text), labels, facts];
}

function fill(node, entry) {
  const isClaim = "claim" in entry;
  const [score, text, labels, facts] = isClaim ? claimRow(entry) : postRow(entry);
  node.firstChild.replaceChildren(score, text, element("span", "facts", ...labels, facts));
  node.firstChild.onclick = () => {
    if (isClaim) openClaim(entry.claim);
    else if (!entry.asked) openPost(entry.post, entry.label === "disputed");
    $("work").scrollIntoView({ block: "nearest" });
  };
}

function summary({ total, capped, live }) {
  const searching = $("search").value.trim();
  if (list === "claims") return total ? `${counted(total, "claim")}, most pressing first.` : searching ? "No claim has these words." : "No claims were found in these posts.";
  if (list === "disputed") return total ? `${counted(total, "post")}. Open one to settle it.` : "Reviewers disagree on nothing here.";
  if (!total) return "No post fits. Try fewer words or filters.";
  return `${capped ? "Over " : ""}${counted(total, "different post")}, highest score first${live ? "" : ", as in queue.csv"}.`;
}

async function load() {
  const asked = work.view?.blind ? work.view.post : null;
  const filters = list === "disputed" ? { show: "disputed" } : { show: $("show").value, day: $("day").value, by: $("by").value };
  const found = await call(list === "claims" ? "claims" : "queue", { search: $("search").value, count: wanted, asked, ...filters });
  if (stale) return;
  const key = (entry) => entry.claim ?? `post ${entry.post}`;
  keepInStep($("queue"), found.items, key, () => element("li", "", element("button", "")), fill);
  $("total").textContent = summary(found);
  $("more").hidden = found.items.length >= found.total && !found.capped;
}

// One request at a time: whatever is typed meanwhile is taken up by the next.
export async function loadList() {
  stale = true;
  if (loading) return;
  loading = true;
  while (stale) {
    [stale, listed] = [false, $("search").value];
    await load().catch(showProblem);
  }
  loading = false;
  $("queue").ariaBusy = listed !== $("search").value;
}

// Options are only ever added, so that neither the choice nor an open menu is disturbed.
function offer(select, values, name) {
  const known = new Set([...select.options].map((option) => option.value));
  for (const value of values) if (!known.has(value)) select.add(new Option(name(value), value), 1);
}

export function showFilters({ days, reviewers, claims, disputed }) {
  offer($("day"), days, dayName);
  offer($("by"), reviewers, String);
  $("claim-count").textContent = claims || "";
  $("disputed-count").textContent = disputed || "";
}

function fromTheTop() {
  wanted = PAGE;
  $("queue").scrollTop = 0;
  loadList();
}

for (const tab of tabs) {
  tab.onclick = () => {
    list = tab.dataset.list;
    for (const other of tabs) other.ariaPressed = other === tab;
    $("filters").hidden = list !== "queue";
    $("search").value = "";
    fromTheTop();
  };
}
$("filters").onchange = fromTheTop;
$("search").oninput = () => {
  $("queue").ariaBusy = true;
  clearTimeout(typing);
  typing = setTimeout(fromTheTop, TYPING_MS);
};
$("more").onclick = () => {
  wanted *= 2;
  loadList();
};
