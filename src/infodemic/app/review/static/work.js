// What is in front of the reviewer, a post or a claim, and answering it.
import { act, isBusy } from "./actions.js";
import { call, randomId } from "./api.js";
import { showCard, showLabel } from "./card.js";
import { showClaim, tickedPosts } from "./claim.js";
import { $, NAMES, counted } from "./dom.js";
import { showReasons } from "./reasons.js";

export const VERDICTS = { m: "misinformation", f: "reliable", u: "unsure" };
const REASONS = {
  chosen: "Your answer on this post should teach the detector most.",
  highest: "The highest score that has no label yet.",
  random: "Drawn at random, to measure the detector. Its score is hidden so as not to sway you.",
  second: "A second opinion. The score and your colleague’s answer are hidden.",
  picked: "You opened this post.",
  claim: "A claim. Untick the posts that do not say this, and answer for the rest.",
};
const QUOTED_CHARACTERS = 60, NOTICE_MS = 4000;

export const work = { view: undefined, status: null, ownAnswers: [] };
let unsaved = null, noticeTimer;

function tell(words, lasting = false) {
  clearTimeout(noticeTimer);
  Object.assign($("saved"), { textContent: words, className: lasting ? "warning" : "" });
  if (!lasting) noticeTimer = setTimeout(() => ($("saved").textContent = ""), NOTICE_MS);
}

function show(view, settling = false) {
  const isClaim = view?.reason === "claim";
  [work.view, unsaved] = [view, null];
  if ($("saved").className) tell("");
  [$("card").hidden, $("claim").hidden] = [isClaim, !isClaim];
  $("reason").textContent = REASONS[view?.reason] ?? "";
  $("back").hidden = !isClaim && view?.reason !== "picked";
  for (const key in VERDICTS) document.querySelector(`[data-key=${key}]`).disabled = !view;
  if (isClaim) showClaim(view);
  else showCard(view, settling);
  showReasons(isClaim ? null : view, openClaim);
  if ($("work").getBoundingClientRect().top < 0) $("work").scrollIntoView();
  dispatchEvent(new Event("shown"));
}

const claimView = (claim) => call("claim", { claim });
export const next = async () => show(await call("next", { mode: $("mode").value }));
export const openPost = (post, settling) => act(async () => show(await call("open", { post }), settling));
export const openClaim = (claim) => act(async () => show(await claimView(claim)));

async function save(path, body) {
  // The same answer sent again after a failure keeps its request's id, and so counts once. Any other is a new one.
  const content = JSON.stringify(body);
  if (unsaved?.content !== content) unsaved = { content, request: randomId() };
  const saved = await call(path, { ...body, request: unsaved.request }).catch((error) => {
    tell("This answer is not saved. Give it again.", true);
    throw error;
  });
  unsaved = null;
  work.ownAnswers.push(saved.answer);
  dispatchEvent(new Event("answered"));
  return saved;
}

async function answerPost(view, verdict) {
  const saved = await save("answer", { post: view.post, draw: view.draw, verdict, settle: $("settle").checked });
  const quoted = [...view.text].slice(0, QUOTED_CHARACTERS).join("");
  const outcome = saved.label === verdict ? "" : ", against a colleague’s answer";
  tell(`Last post saved as ${NAMES[verdict].toLowerCase()}${outcome}: “${quoted}${quoted === view.text ? "" : "…"}”`);
  showLabel(saved); // it stays in view if the next post does not come
  $("back").hidden = false;
  await next();
}

async function answerClaim(view, verdict) {
  const posts = tickedPosts();
  if (!posts.length) return tell("Tick at least one post first.", true);
  await save("answer-claim", { claim: view.claim, posts, verdict });
  tell(`Last claim saved as ${NAMES[verdict].toLowerCase()}, for ${counted(posts.length, "post")}.`);
  if (view.following) show(await claimView(view.following));
  else await next();
}

async function undo() {
  const { undone, card, claim } = await call("undo", { answer: work.ownAnswers.at(-1) ?? null });
  work.ownAnswers.pop();
  tell(undone ? "Your last answer was undone." : "You have nothing to undo.");
  dispatchEvent(new Event("answered"));
  if (undone) show(card ?? await claimView(claim));
}

export function press(key) {
  // A key pressed before the next post shows must not label it unseen.
  if (isBusy()) return tell("That key came while the page was busy, and did not count.");
  act(() => {
    if (!$("reviewer").value.trim()) {
      $("reviewer").focus();
      throw new Error("First type your name at the top of the page, and press Enter.");
    }
    if (key === "z") return undo();
    return work.view && (work.view.reason === "claim" ? answerClaim : answerPost)(work.view, VERDICTS[key]);
  });
}
