// Posts only ever reach the page through textContent, so they cannot become markup.
const VERDICTS = { m: "misinformation", f: "reliable", u: "unsure" };
const NAMES = { misinformation: "misinformation", reliable: "fine", unsure: "unsure" };
const REASONS = {
  chosen: "Chosen because its label should teach the detector most.",
  highest: "The highest score that is not yet labelled.",
  random: "Drawn at random, to measure accuracy. Its score is hidden so as not to sway you.",
  second: "A second opinion. The score and the first answer are hidden.",
  picked: "Opened by you.",
};

const $ = (id) => document.getElementById(id);
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const tab = (sessionStorage.tab ??= randomId());
const PAGE = 30;
const ownAnswers = [];
let target, post, request, fit, shown = PAGE, busy = false, wordsTimer, queueTurn = 0;

// The token comes after "#", which a browser does not send or log.
if (location.hash.startsWith("#token=")) {
  sessionStorage.setItem("token", decodeURIComponent(location.hash.slice("#token=".length)));
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());

async function call(path, body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const caller = { tab, target, reviewer: $("reviewer").value.trim() || "anonymous" };
  const options = body ? { method: "POST", headers, body: JSON.stringify({ ...caller, ...body }) } : { headers };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Start `infodemic review` again: every saved answer is kept.");
  });
  if (response.status === 401) throw new Error("Open this page with #token=YOUR_TOKEN at the end of its address.");
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? "The server failed.");
  return path.endsWith(".csv") ? response.blob() : response.json();
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className, dir: "auto" });
}

function item(...children) {
  const li = document.createElement("li");
  li.append(...children);
  return li;
}

const pill = (verdict) => element("span", NAMES[verdict], `pill ${verdict}`);
const percent = (x) => `${Math.round(100 * x)}%`;
const estimate = (e) => (e ? `${percent(e.value)} (${percent(e.low)} to ${percent(e.high)})` : "not measured");

// One thing at a time: a key pressed before the next post shows must not label it unseen.
async function act(action) {
  if (busy) return;
  busy = document.body.ariaBusy = true;
  try {
    await action();
    $("problem").hidden = true;
  } catch (error) {
    Object.assign($("problem"), { textContent: error.message, hidden: false });
  } finally {
    busy = document.body.ariaBusy = false;
  }
}

function show(view) {
  [post, request] = [view, randomId()];
  const scored = view?.score !== undefined;
  $("text").textContent = view ? view.text : "Every post has been labelled.";
  $("text").scrollTop = 0;
  $("reason").textContent = view ? REASONS[view.reason] : "";
  $("score").hidden = $("why").hidden = !scored;
  $("copies").hidden = !(view?.copies > 1);
  for (const key in VERDICTS) document.querySelector(`[data-key=${key}]`).disabled = !view;
  clearTimeout(wordsTimer);
  loadQueue().catch(() => {});
  if (!view) return;
  $("copies").firstChild.textContent = `Posted ${view.copies.toLocaleString()} times, with near-repeats`;
  $("variants").replaceChildren(...(view.variants.length ? view.variants : ["All are the same."]).map((t) => element("li", t)));
  if (scored) explain(view);
}

function explain(view) {
  $("score").textContent = `score ${view.score.toFixed(2)}, ${view.flagged ? "flagged" : "not flagged"}`;
  const nearest = view.nearest.map((other) => item(pill(other.verdict), element("span", other.text)));
  $("nearest").replaceChildren(...(nearest.length ? nearest : [element("li", "No labels yet.", "meta")]));
  $("past").hidden = !view.history.length;
  $("history").replaceChildren(...view.history.map((a) =>
    item(pill(a.verdict), `${a.reviewer}, ${new Date(a.time).toLocaleString()}${a.undone ? " (undone)" : ""}`)));
  $("words").replaceChildren();
  wordsTimer = setTimeout(async () => {
    const words = await call("words", { row: view.row }).catch(() => []);
    if (post !== view) return;
    $("words").replaceChildren(...words.map(({ word, effect }) => Object.assign(
      element("span", `${effect > 0 ? "▲" : "▼"} ${word}`, `pill ${effect > 0 ? "misinformation" : "reliable"}`),
      { title: effect > 0 ? "raises the score" : "lowers the score" })));
  }, 250);
}

const next = async () => show(await call("next", { mode: $("mode").value }));

async function answer(verdict) {
  if (!post) return;
  $("saved").textContent = "Not saved yet.";
  // After a failure the same key may be pressed again: the request's id keeps it from counting twice.
  const id = await call("answer", { row: post.row, draw: post.draw, verdict, request: `${request}-${verdict}` });
  if (ownAnswers.at(-1) !== id) ownAnswers.push(id);
  $("saved").textContent = `Saved: ${NAMES[verdict]}.`;
  await next();
  await loadStatus();
}

async function undo() {
  const view = await call("undo", { answer: ownAnswers.at(-1) ?? null });
  ownAnswers.pop();
  $("saved").textContent = view ? "Your last answer was undone." : "You have nothing to undo.";
  if (view) show(view);
  await loadStatus();
}

async function loadStatus() {
  const status = await call("status");
  const { counts, trust, agreement } = status;
  $("name").textContent = `${status.name}: ${status.posts.toLocaleString()} posts`;
  $("counts").textContent = `${counts.misinformation} misinformation, ${counts.reliable} fine, ${counts.unsure} unsure`;
  $("accuracy").textContent = estimate(trust.balanced_accuracy);
  $("prevalence").textContent = estimate(trust.prevalence);
  $("basis").textContent = trust.prevalence
    ? `From ${trust.random_labels} posts drawn at random, with 95% intervals.`
    : `Measuring starts at 10 posts drawn at random. So far: ${trust.random_labels}.`;
  $("agreement").textContent = agreement
    ? `${percent(agreement.share)} of ${agreement.pairs} pairs${agreement.kappa === null ? "" : `, kappa ${agreement.kappa.toFixed(2)}`}`
    : "no post has two answers yet";
  $("refitting").hidden = !status.refitting;
  if (fit !== undefined && fit !== status.fit) loadQueue().catch(() => {});
  fit = status.fit;
  return status;
}

async function loadQueue() {
  const turn = ++queueTurn;
  const hidden_row = post && post.score === undefined ? post.row : null;
  const { total, items } = await call("queue", { search: $("search").value, count: shown, hidden_row });
  if (turn !== queueTurn) return;
  const rows = items.map((entry) => {
    const button = document.createElement("button");
    button.append(element("span", entry.score.toFixed(2), "number"), element("span", entry.text, "post"));
    if (entry.copies > 1) button.append(element("span", `×${entry.copies.toLocaleString()}`, "number"));
    if (entry.verdict) button.append(pill(entry.verdict));
    button.onclick = () => act(async () => {
      show(await call("open", { row: entry.row }));
      $("card").scrollIntoView({ block: "nearest" });
    });
    return item(button);
  });
  $("queue").replaceChildren(...rows);
  $("total").textContent = `${total.toLocaleString()} ${total === 1 ? "group" : "groups"}, highest score first`;
  $("more").hidden = shown >= total;
}

const press = (key) => act(() => {
  if (!$("reviewer").value.trim()) throw new Error("First type your name in the Reviewer box, and press Enter.");
  return key === "z" ? undo() : answer(VERDICTS[key]);
});

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select")) {
    if (key === "escape" || key === "enter") event.target.blur();
  } else if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) {
    return;
  } else if (key === "/") {
    event.preventDefault();
    $("search").focus();
  } else if (key === "z" || Object.hasOwn(VERDICTS, key)) {
    press(key);
  }
});
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => press(button.dataset.key);
$("search").oninput = () => loadQueue().catch(() => {});
$("more").onclick = () => {
  shown += PAGE;
  act(loadQueue);
};
$("reviewer").onchange = () => {
  localStorage.setItem("reviewer", $("reviewer").value);
  ownAnswers.length = 0;
};
$("mode").onchange = () => {
  $("mode").blur();
  act(next);
};
$("export").onclick = () => act(async () => {
  const href = URL.createObjectURL(await call("labels.csv"));
  Object.assign(document.createElement("a"), { href, download: "labels.csv" }).click();
});

act(async () => {
  const status = await loadStatus();
  target = status.target;
  $("reviewer").value = localStorage.getItem("reviewer") || status.reviewer;
  await next();
  setInterval(() => loadStatus().catch(() => {}), 1500);
});
