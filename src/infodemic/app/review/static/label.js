// Labelling posts: the page's keys, and keeping it in step with the server.
import { act, isBusy, showProblem } from "./actions.js";
import { call } from "./api.js";
import { $, counted, shortcut } from "./dom.js";
import "./header.js";
import { loadList, showFilters } from "./lists.js";
import { showProgress } from "./progress.js";
import { VERDICTS, next, open, press, work } from "./work.js";

let turn = 0;

function announce(words) {
  $("news").hidden = !words;
  $("news").firstChild.textContent = words;
}

// The desk's other pages link to a post as #post/NUMBER.
function begin() {
  const [, post] = location.hash.match(/^#post\/(\d+)$/) ?? [];
  history.replaceState(null, "", location.pathname);
  return post ? open(Number(post)) : next();
}

async function loadProgress() {
  const own = ++turn;
  const progress = await call("progress").catch(showProblem);
  if (!progress || own !== turn) return; // there is none while the detector is being prepared
  const before = work.progress;
  work.progress = progress;
  showProgress(progress);
  showFilters(progress);
  if (before && progress.run.id !== before.run.id) {
    announce(`A new run has come in, with ${counted(progress.run.posts, "post")}. The lists show it, and so will the next question.`);
  }
  if (progress.version !== before?.version) loadList();
  if (!work.view && !isBusy() && (work.view === undefined || progress.version !== before.version)) act(begin);
}

document.addEventListener("keydown", (event) => {
  const key = shortcut(event);
  if (key !== "/" && key !== "z" && !Object.hasOwn(VERDICTS, key)) return;
  event.preventDefault(); // or a menu that has the focus would jump to that letter
  if (key === "/") $("search").focus();
  else press(key);
});
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => press(button.dataset.key);
addEventListener("status", ({ detail }) => detail.run ? loadProgress() : location.replace("add.html"));
addEventListener("answered", loadProgress);
addEventListener("shown", loadList);
addEventListener("named", () => (work.ownAnswers.length = 0));

$("mode").value = localStorage.getItem("mode") ?? "learn";
$("mode").onchange = () => {
  localStorage.setItem("mode", $("mode").value);
  act(next);
};
$("back").onclick = () => act(next);
$("news").lastChild.onclick = () => announce("");
