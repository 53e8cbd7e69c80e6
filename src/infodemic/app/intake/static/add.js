// The page that adds files: uploading, running and downloading.
import "./header.js";
import { reconnected, showProblem } from "./actions.js";
import { showChatbot, startChatbot } from "./add-chatbot.js";
import { NOUNS, fillFile, megabytes } from "./add-file.js";
import { NoConnection, call, request } from "./api.js";
import { $, counted, dotted, element, keepInStep, percent, postText, tag } from "./dom.js";

const PIECE_BYTES = 1 << 20; // what nginx lets through by default
const BUSY_POLL_MS = 400, IDLE_POLL_MS = 2500;
const STAGES = { Embedding: "Reading the posts", Scoring: "Scoring the posts" };
const DOWNLOADS = [
  ["report.html", "Report", "The editor’s brief, as one page"],
  ["report-with-pseudonyms.html", "Report with pseudonyms", "Names no account, for sending outside"],
  ["claims.csv", "Claims", "The register, for a spreadsheet"],
  ["queue.csv", "Queue", "The last run’s posts, likeliest first"],
  ["accounts.csv", "Accounts", "Who repeats which claims"],
  ["labels.csv", "Labels", "Every label, with who gave it"],
  ["verdicts.jsonld", "Verdicts", "As ClaimReview, for other tools"],
];

const sending = new Set(); // the ids of the files that this tab is uploading
let view, turn = 0, unsaved = 0, timer, changes = Promise.resolve(), uploads = Promise.resolve(), refusedRun = null;

async function load() {
  const own = ++turn;
  try {
    const latest = await call("intake/view");
    reconnected();
    if (own === turn && !unsaved) await show(latest); // an older view would undo a correction that is on its way
  } catch (error) {
    showProblem(error);
  }
  const isBusy = view?.job || view?.files.some((file) => file.is_whole && !file.is_read);
  clearTimeout(timer);
  timer = setTimeout(load, isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
}

// Changes reach the server in the order in which they were made.
function change(path, body = {}) {
  unsaved++;
  refusedRun = null;
  const answer = changes.then(() => call(`intake/${path}`, body)).finally(() => {
    unsaved--;
    return load();
  });
  changes = answer.catch(() => {});
  return answer;
}
const changeFile = (path, body) => change(path, body).then(() => showProblem(null), showProblem);

function show(latest) {
  const isFirst = !view;
  view = latest;
  $("intake").hidden = false;
  $("intake").classList.toggle("first", !view.has_run);
  $("limit").textContent = megabytes(view.most_bytes);
  showFiles();
  showKept();
  showRun();
  if (isFirst && location.hash === "#downloads") $("downloads").focus();
  return showChatbot(view);
}

const hasNewPosts = () => view.files.some((file) => !file.is_used && file.choices.role === "posts");

function showFiles() {
  const context = {
    days: view.days,
    hasNewPosts: hasNewPosts(),
    refusal: view.outcome?.refusal,
  };
  const actions = {
    choose: (id, choices) => changeFile("choose", { id, choices }),
    remove(id) {
      sending.delete(id);
      changeFile("remove", { id });
      $("browse").focus({ preventScroll: true });
    },
  };
  for (const [list, isUsed] of [["files", false], ["used", true]]) {
    const entries = view.files.filter((file) => file.is_used === isUsed).map((file) => ({ ...file, isSending: sending.has(file.id), context }));
    keepInStep($(list), entries, (file) => file.id, () => element("li", ""), (node, file) => fillFile(node, file, { ...context, ...actions }));
  }
}

function showKept() {
  $("keeping").hidden = !view.kept.length;
  keepInStep($("kept"), view.kept, (file) => file.id, () => element("li", ""), (node, file) => node.replaceChildren(
    element("label", "tick", tag("input", { type: "checkbox", value: file.id, onchange: showRun }),
      element("span", "", postText(file.name), element("span", "note", counted(file.count, NOUNS[file.role]))))));
}

const takenBack = () => [...$("kept").querySelectorAll(":checked")].map((box) => box.value);

// Return what a run would do now, and whether it can start.
function plan() {
  const waiting = view.files.filter((file) => !file.is_used);
  const unread = waiting.find((file) => !file.is_read), refused = waiting.find((file) => file.preview?.refusal);
  if (unread) return [`Waiting for ${unread.name}…`, false];
  if (refused) return [`Correct or remove ${refused.name} first.`, false];
  const count = (role) => waiting.reduce((sum, file) => sum + (file.choices.role === role ? file.preview.count : 0), 0);
  const news = Object.entries(NOUNS).filter(([role]) => count(role)).map(([role, noun]) => counted(count(role), noun));
  if (view.new_hints) news.push(counted(view.new_hints, "chatbot answer"));
  if (!count("posts") && !view.has_run) {
    const advice = waiting.length ? "If one of these holds them, choose “Posts” beside its name." : "Fact-checks and labels are optional.";
    return [`Add a file of posts to start. ${advice}`, false];
  }
  if (!count("posts") && view.lost.length) return [`The last run’s ${view.lost[0]} is not at hand. Add it again, or add new posts.`, false];
  return [[
    news.length ? `Ready to add ${new Intl.ListFormat("en-GB").format(news)}.` : "Run again to learn from the labels given since.",
    takenBack().length ? `${counted(takenBack().length, "file")} will be taken back.` : "",
  ].join(" "), true];
}

function showRun() {
  const job = view.job?.kind === "run" && view.job, [words, canStart] = plan();
  $("plan").textContent = job ? `${job.by} started a run. The desk goes on working meanwhile.` : words;
  Object.assign($("run"), {
    textContent: job ? "Cancel" : view.has_run ? "Run again" : "Run",
    className: job ? "" : "primary",
    ariaDisabled: !job && (!canStart || Boolean(view.job)),
  });
  $("other-method").textContent = view.other_method && !job
    ? `The last run used the method “${view.other_method}”. A run from here replaces its detector with one of the default method.` : "";
  $("joining").hidden = Boolean(job) || !view.has_run || view.lost.length > 0 || !hasNewPosts();
  if (!hasNewPosts()) $("with-last").checked = false;
  $("job").hidden = !job;
  if (job) showProgress(job);
  const outcome = view.outcome?.kind === "run" ? view.outcome : null;
  keepInStep($("outcome"), [refusedRun ?? outcome].filter(Boolean), () => "", () => element("div", ""), fillOutcome);
}

function showProgress({ stage, share, seconds }) {
  const bar = $("job").querySelector("progress"), isCounted = typeof share === "number";
  if (isCounted) bar.value = share;
  else bar.removeAttribute("value");
  const words = isCounted ? STAGES[stage] ?? stage : stage ? "Learning, and finding the claims" : "Opening the files and the model";
  if ($("stage").textContent !== words) $("stage").textContent = words;
  $("elapsed").textContent = dotted(isCounted && percent(share), `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`);
}

function fillOutcome(node, { is_cancelled, refusal, notes, posts, new_posts }) {
  if (is_cancelled) return node.replaceChildren(element("p", "", "Cancelled. Nothing has changed, and your files are still here."));
  if (refusal) return node.replaceChildren(element("p", "refusal", refusal.text));
  node.replaceChildren(
    element("p", "", element("strong", "", "Done. "), `${counted(posts, "post")}, of which ${new_posts.toLocaleString()} new. `,
      tag("a", { href: "./#claims" }, "See the claims")),
    ...notes.map((note) => element("p", "note", note.text)));
}

async function upload(file) {
  const { id } = await call("intake/begin", { name: file.name, size: file.size });
  sending.add(id);
  try {
    await load();
    for (let offset = 0; offset < file.size && sending.has(id); offset += PIECE_BYTES) {
      document.querySelector(`[data-entry="${id}"] progress`)?.setAttribute("value", offset / file.size);
      const body = await file.slice(offset, offset + PIECE_BYTES).arrayBuffer();
      await request(`intake/piece/${id}?offset=${offset}`, { method: "POST", body, headers: { "Content-Type": "application/octet-stream" } });
    }
  } catch (error) {
    if (!sending.has(id)) return; // it was removed on the way
    await call("intake/remove", { id }).catch(() => {});
    if (error instanceof DOMException) throw new Error(`${file.name} cannot be opened. If it is a folder, add the files in it.`);
    throw error instanceof NoConnection ? new Error(`${file.name} did not arrive. Add it again.`) : error;
  } finally {
    sending.delete(id);
  }
}

function add(files) {
  $("not-added").replaceChildren();
  refusedRun = null;
  for (const file of files) {
    uploads = uploads.then(() => upload(file)).catch((error) => $("not-added").append(element("li", "refusal", error.message))).then(load);
  }
}

async function download(name, button) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = true;
  $("download-note").textContent = "";
  try {
    const href = URL.createObjectURL(await (await request(`intake/download/${name}`, { signal: null })).blob());
    tag("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    $("download-note").textContent = error.message;
  }
  button.ariaDisabled = false;
}

$("offers").append(...DOWNLOADS.map(([name, title, about]) => element("li", "",
  tag("button", { className: "link", onclick: (event) => download(name, event.currentTarget) }, title), element("span", "note", about))));
$("browse").onclick = () => $("picker").click();
$("picker").onchange = () => {
  add([...$("picker").files]);
  $("picker").value = "";
};
$("run").onclick = (event) => {
  if ($("run").ariaDisabled === "true" || event.detail > 1) return; // a double click would cancel what it started
  change(view.job ? "cancel" : "run", { withdraw: takenBack(), with_last: !$("joining").hidden && $("with-last").checked }).catch((error) => {
    refusedRun = { refusal: { text: error.message } };
    showRun();
  });
};
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // or a file dropped beside the box would be opened in place of this page
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") add([...event.dataTransfer.files]);
  });
}
addEventListener("beforeunload", (event) => sending.size && event.preventDefault());
startChatbot(change);
load();
