// Prompts to copy into a chatbot, and its replies to paste back.
import { call } from "./api.js";
import { $, counted, tag } from "./dom.js";

let prompts = {}, listed = "", lastOutcome = "";

function say(words, kind = "") {
  Object.assign($("chat-note"), { textContent: words, className: kind });
}

const showPrompt = () => $("prompt").value = prompts[$("which").value] ?? "";

export async function showChatbot({ job, outcome, prompts: waiting }) {
  const isWriting = job?.kind === "prompts", ended = outcome?.kind === "prompts" ? outcome : null;
  $("round").textContent = isWriting ? "Cancel" : waiting.length ? "Write more prompts" : "Write prompts";
  $("round").ariaDisabled = Boolean(job) && !isWriting;
  $("round").value = isWriting ? "cancel" : "round";
  if (lastOutcome !== (lastOutcome = JSON.stringify([isWriting, ended, job?.kind]))) {
    say(isWriting ? "Choosing the posts that teach most…" : ended?.refusal?.text ?? "", ended?.refusal ? "refusal" : "");
  }
  if (isWriting || listed === waiting.join()) return;
  prompts = await call("intake/prompts");
  listed = Object.keys(prompts).join();
  const before = $("which").value;
  $("which").replaceChildren(...Object.keys(prompts).map((value) =>
    tag("option", { value, selected: value === before }, `Prompt ${Number(value.split("-")[1])}`)));
  $("pasting").hidden = !listed;
  showPrompt();
}

// `change` sends a request, and then brings the page up to date.
export function startChatbot(change) {
  const failed = (error) => say(error.message, "refusal");
  $("which").onchange = showPrompt;
  $("round").onclick = () => change($("round").value, { count: Number($("count").value) }).catch(failed);
  $("copy").onclick = async () => {
    $("prompt").select();
    try {
      await navigator.clipboard.writeText($("prompt").value);
      say("Copied. Paste it into your chatbot.");
      $("reply").focus();
    } catch { // a browser gives the clipboard only to localhost and https
      say("The prompt is selected. Copy it with your keyboard or its menu.");
    }
  };
  $("save-reply").onclick = () => change("reply", { text: $("reply").value }).then((answers) => {
    const left = Object.keys(prompts).length;
    $("reply").value = "";
    say(`Saved ${counted(answers, "new answer")}. ${left ? `${counted(left, "prompt")} to go.` : "Run again to learn from them."}`);
    $(left ? "copy" : "run").focus();
  }, failed);
}
