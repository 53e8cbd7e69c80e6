// The side lists: posts and disagreements.
import { act, showProblem } from "./actions.js";
import { call } from "./api.js";
import { $, NAMES, counted, dayName, dotted, element, inherited, keepInStep, pill, postText } from "./dom.js";
import { open, work } from "./work.js";

const PAGE = 30, TYPING_MS = 150;
const tabs = [...document.querySelectorAll("[data-list]")];
let list = "queue", wanted = PAGE, loading = null, stale = false, typing, listed, first;

const openRow = (post) => post.asked || open(post.post, post.label === "disputed");

function fill(node, post) {
  const votes = post.votes?.map(({ reviewer, verdict, file }) => `${file ? "The file " : ""}${reviewer}: ${NAMES[verdict].toLowerCase()}`) ?? [];
  const facts = dotted(
    post.asked && "You are being asked this one, so its score is hidden",
    post.day && post.day !== work.progress.run.day && dayName(post.day),
    post.copies > 1 && `posted ${post.copies.toLocaleString()} times`,
    ...votes,
  );
  const score = element("span", "number", post.score?.toFixed(2) ?? "–");
  node.firstChild.replaceChildren(score, postText(post.text), element("span", "facts", pill(post.label) ?? inherited(post.inherited), facts));
  node.firstChild.onclick = () => act(() => openRow(post));
}

function summary({ total, capped, live }) {
  if (list === "disputed") return total ? `${counted(total, "post")}. Open one to settle it.` : "Reviewers and labels files disagree on nothing here.";
  if (!total) return "No post fits. Try fewer words or filters.";
  return `${capped ? "Over " : ""}${counted(total, "different post")}, highest score first${live ? "" : ", as in queue.csv"}.`;
}

async function load() {
  const asked = work.view?.blind ? work.view.post : null;
  const filters = list === "disputed" ? { show: "disputed" } : { show: $("show").value, day: $("day").value, by: $("by").value };
  const found = await call("queue", { search: $("search").value, count: wanted, asked, ...filters });
  if (stale) return;
  [first] = found.items;
  keepInStep($("queue"), found.items, (post) => post.post, () => element("li", "", element("button", "")), fill);
  $("total").textContent = summary(found);
  $("more").hidden = found.items.length >= found.total && !found.capped;
}

async function loadUntilFresh() {
  while (stale) {
    [stale, listed] = [false, $("search").value];
    await load().catch(showProblem);
  }
  loading = null;
  $("queue").ariaBusy = listed !== $("search").value;
}

// One request at a time: whatever is typed meanwhile is taken up by the next.
export function loadList() {
  if (!work.progress) return null;
  stale = true;
  return (loading ??= loadUntilFresh());
}

// Options are only ever added, so that neither the choice nor an open menu is disturbed.
function offer(select, values, name) {
  const known = new Set([...select.options].map((option) => option.value));
  for (const value of values) if (!known.has(value)) select.add(new Option(name(value), value), 1);
}

export function showFilters({ days, reviewers, disputed }) {
  offer($("day"), days, dayName);
  offer($("by"), reviewers, String);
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
// Enter opens the first post that is found, so that the next answer goes to it. With none, the keys stay in the box.
$("search").onkeydown = (event) => {
  if (event.key === "Escape") $("search").blur();
  if (event.key !== "Enter" || event.isComposing) return;
  act(async () => {
    await loadList();
    if (!first || document.activeElement !== $("search")) return;
    $("search").blur();
    if ($("search").value.trim()) await openRow(first);
  });
};
$("more").onclick = () => {
  wanted *= 2;
  loadList();
};
