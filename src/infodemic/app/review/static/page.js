// Starting the page, its keys, and keeping it in step with the server.
import { act, isBusy, reconnected, showProblem } from "./actions.js";
import { call } from "./api.js";
import { $, counted } from "./dom.js";
import { loadList, showFilters } from "./lists.js";
import { showProgress } from "./progress.js";
import { VERDICTS, next, press, work } from "./work.js";

const POLL_MS = 1500;
let statusTurn = 0;

function announce(words) {
  $("news").hidden = !words;
  $("news").firstChild.textContent = words;
}

async function loadStatus() {
  const turn = ++statusTurn;
  const status = await call("status");
  if (turn !== statusTurn) return;
  const before = work.status;
  work.status = status;
  reconnected();
  showProgress(status);
  showFilters(status);
  if (!before) $("reviewer").value ||= status.reviewer;
  else if (status.run.id !== before.run.id) {
    announce(`A new run has come in, with ${counted(status.run.posts, "post")}. The lists show it, and so will the next question.`);
  }
  if (status.version !== before?.version) loadList();
  if (!work.view && !isBusy() && (work.view === undefined || status.version !== before.version)) act(next);
}

async function poll() {
  await loadStatus().catch(showProblem);
  setTimeout(poll, POLL_MS);
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("#search, #reviewer")) {
    if (key === "escape" || key === "enter") event.target.blur();
  } else if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) {
    return;
  } else if (key === "/") {
    event.preventDefault();
    $("search").focus();
  } else if (key === "z" || Object.hasOwn(VERDICTS, key)) {
    event.preventDefault(); // or a menu that has the focus would jump to that letter
    press(key);
  }
});
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => press(button.dataset.key);
addEventListener("shown", loadList);
addEventListener("answered", () => loadStatus().catch(showProblem));

$("reviewer").value = localStorage.getItem("reviewer") ?? "";
$("reviewer").onchange = () => {
  localStorage.setItem("reviewer", $("reviewer").value);
  work.ownAnswers.length = 0;
};
$("mode").value = localStorage.getItem("mode") ?? "learn";
$("mode").onchange = () => {
  localStorage.setItem("mode", $("mode").value);
  act(next);
};
$("back").onclick = () => act(next);
$("news").lastChild.onclick = () => announce("");
$("export").onclick = () => act(async () => {
  const href = URL.createObjectURL(await call("labels.csv"));
  Object.assign(document.createElement("a"), { href, download: "labels.csv" }).click();
});

poll();
