// The post in front of the reviewer, and answering it. An answer applies only to a post that they have seen.
import { act, isBusy } from "./actions.js";
import { call, save } from "./api.js";
import { showCard, showLabel } from "./card.js";
import { $, NAMES } from "./dom.js";
import { showReasons } from "./reasons.js";

export const VERDICTS = { m: "misinformation", f: "reliable", u: "unsure" };
const REASONS = {
  chosen: "Your answer on this post should teach the detector most.",
  highest: "The highest score that has no label yet.",
  random: "Drawn at random, to measure the detector. Its score is hidden so as not to sway you.",
  second: "A second opinion. The score and your colleague’s answer are hidden.",
  again: "Your answer was undone. The score stays hidden so as not to sway you.",
  picked: "You opened this post.",
};
const QUOTED_CHARACTERS = 60, NOTICE_MS = 4000;
const SEEING_MS = 400; // longer than the gap within a double tap, and too short to read a post in

export const work = { view: undefined, progress: null, ownAnswers: [] };
let noticeTimer;

function tell(words, lasting = false) {
  clearTimeout(noticeTimer);
  Object.assign($("saved"), { textContent: words, className: lasting ? "warning" : "" });
  if (!lasting) noticeTimer = setTimeout(() => ($("saved").textContent = ""), NOTICE_MS);
}

function isInSight() {
  const { top, bottom } = $("card").getBoundingClientRect();
  return top < innerHeight && bottom > 0;
}

// The page stays busy, and so takes no answer, until the post has been there for long enough to be seen.
async function show(view, settling = false) {
  work.view = view;
  if ($("saved").className) tell("");
  $("reason").textContent = REASONS[view?.reason] ?? "";
  $("back").hidden = view?.reason !== "picked";
  for (const key in VERDICTS) document.querySelector(`[data-key=${key}]`).disabled = !view;
  showCard(view, settling);
  showReasons(view);
  if ($("work").getBoundingClientRect().top < 0) $("work").scrollIntoView();
  dispatchEvent(new Event("shown"));
  await new Promise((resolve) => setTimeout(resolve, SEEING_MS));
}

export const next = async () => show(await call("next", { mode: $("mode").value }));
export const open = async (post, settling) => show(await call("open", { post }), settling);

async function answer(view, verdict) {
  const given = { post: view.post, draw: view.draw, verdict, settling: $("settle").checked ? view.seen : null };
  const saved = await save("answer", given).catch((error) => {
    tell("This answer is not saved. Give it again.", true);
    throw error;
  });
  if (saved.changed) {
    await open(view.post, true);
    return tell("Not saved: a colleague answered first. Look again.", true);
  }
  work.ownAnswers.push({ answer: saved.answer, blind: view.blind });
  dispatchEvent(new Event("answered"));
  const quoted = [...view.text].slice(0, QUOTED_CHARACTERS).join("");
  const outcome = saved.label === verdict ? "" : ", against another’s label";
  tell(`Last post saved as ${NAMES[verdict].toLowerCase()}${outcome}: “${quoted}${quoted === view.text ? "" : "…"}”`);
  showLabel(saved); // it stays in view if the next post does not come
  $("back").hidden = false;
  await next();
}

async function undo() {
  const card = await call("undo", work.ownAnswers.at(-1) ?? {});
  work.ownAnswers.pop();
  tell(card ? "Your last answer was undone." : "You have nothing to undo.");
  if (!card) return;
  if (card.blind) $("queue").replaceChildren(); // the list has its score
  dispatchEvent(new Event("answered"));
  await show(card);
}

export function press(key) {
  if (isBusy()) return tell("That came before the post was in view, and did not count.");
  if (key === "z") return act(undo);
  if (isInSight()) return act(() => work.view && answer(work.view, VERDICTS[key]));
  $("work").scrollIntoView();
  tell("The post was out of sight, so that did not count.", true);
}
