// What every page has: the header, the person's name, and the folder's status, sent on as a "status" event.
import { reconnected, showProblem } from "./actions.js";
import { call, reviewer } from "./api.js";
import { $, counted, dayName, dotted, element, tag } from "./dom.js";

const POLL_MS = 1500;
const PAGES = {
  "Claims": "./#claims", "Fact-checks": "./#fact-checks", "Accounts": "./#accounts", "Label posts": "label.html",
  "Add files": "add.html", "Downloads": "add.html#downloads",
};
const links = Object.entries(PAGES).map(([title, href]) => tag("a", { href }, title));
let turn = 0;

const nameBox = tag("input", { id: "reviewer", maxLength: 80, required: true, pattern: ".*\\S.*", autocomplete: "name" });
const dialog = tag("dialog", { id: "naming" }, tag("form", { method: "dialog", onsubmit: keepName },
  tag("label", {}, element("strong", "", "What is your name?"), nameBox),
  element("p", "note", "It goes on your answers and edits, so that colleagues can tell who did what."),
  element("button", "primary", "Continue")));
dialog.onclose = () => reviewer() || dialog.showModal();

document.body.prepend(
  element("header", "",
    element("p", "brand", element("strong", "", "infodemic"), tag("span", { id: "name" })),
    tag("nav", { ariaLabel: "Pages" }, ...links),
    tag("button", { id: "who", title: "Change your name", onclick: askName }, reviewer() || "Your name")),
  tag("div", { id: "messages" }, tag("p", { id: "problem", role: "alert", hidden: true })),
  dialog);

function askName() {
  nameBox.value = reviewer() || (sessionStorage.suggestedName ?? "");
  dialog.showModal();
}

function keepName() {
  localStorage.setItem("reviewer", $("who").textContent = nameBox.value.trim());
  dispatchEvent(new Event("named"));
  loadStatus();
}

export function markPage(title) {
  for (const link of links) link.ariaCurrent = link.textContent === title ? "page" : null;
}

export async function loadStatus() {
  const own = ++turn;
  const status = await call("status").catch(showProblem);
  if (!status || own !== turn) return;
  reconnected();
  const { name, run } = status;
  $("name").textContent = dotted(name, run && `last run: ${counted(run.posts, "post")}, ${dayName(run.day)}`);
  for (const link of links) link.hidden = !run && link.textContent !== "Add files";
  links[2].hidden ||= !run?.has_authors;
  if (reviewer()) dispatchEvent(new CustomEvent("status", { detail: status }));
  else if (!dialog.open) askName();
}

async function poll() {
  await loadStatus();
  setTimeout(poll, POLL_MS);
}

const markOwnPage = () => markPage((links.find((link) => link.href === location.href)
  ?? links.find((link) => link.pathname === location.pathname))?.textContent);
// A double click on a button is one click, since by its second half the button may mean something else.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
addEventListener("hashchange", markOwnPage);
markOwnPage();
poll();
