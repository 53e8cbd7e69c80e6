// One claim: its posts, of which the ticked ones are labelled at once. No post is labelled without being listed.
import { act } from "./actions.js";
import { call } from "./api.js";
import { $, counted, dotted, element, factCheck, keepInStep, pill, postText } from "./dom.js";

let current;

const boxes = () => [...$("members").querySelectorAll("input")];
export const tickedPosts = () => boxes().filter((box) => box.checked).map((box) => Number(box.value));
export const claimFacts = (claim) => dotted(
  counted(claim.posts, "post"),
  claim.disputing > 0 && `${claim.disputing.toLocaleString()} of them against it`,
  claim.reach > 0 && `reach ${claim.reach.toLocaleString(undefined, { notation: "compact" })}`,
  claim.change !== "steady" && claim.change,
);
const content = (post) =>
  [postText(post.text), post.copies > 1 && element("span", "note", `×${post.copies.toLocaleString()}`), pill(post.label)];

function countTicks() {
  $("ticked").textContent = `Your answer goes to ${tickedPosts().length} of the ${boxes().length} listed`;
}

function member(post) {
  const box = Object.assign(element("input", ""), { type: "checkbox", value: post.post, checked: !post.label });
  return element("li", "", element("label", "", box, ...content(post)));
}

function showMembers(claim) {
  current = claim;
  keepInStep($("members"), claim.members, (post) => post.post, member, () => {});
  countTicks();
  Object.assign($("more-members"), { hidden: !claim.unlisted, textContent: `List more (${claim.unlisted.toLocaleString()} left)` });
  const [summary, list] = $("disputing").children;
  $("disputing").hidden = !claim.against.length;
  summary.textContent = `Against the claim, and never given its label: ${counted(claim.disputing, "post")}`;
  list.replaceChildren(...claim.against.map((post) => element("li", "", ...content(post))));
}

export function showClaim(claim) {
  $("claim-text").textContent = claim.text;
  $("claim-facts").textContent = claimFacts(claim);
  $("claim-check").replaceChildren(factCheck(claim.fact_check));
  $("members").replaceChildren();
  showMembers(claim);
}

function tickAll(checked) {
  for (const box of boxes()) box.checked = checked;
  countTicks();
}

$("members").onchange = countTicks;
$("tick-all").onclick = () => tickAll(true);
$("tick-none").onclick = () => tickAll(false);
$("more-members").onclick = () => act(async () =>
  showMembers(await call("claim", { claim: current.claim, count: 3 * Math.max(current.members.length, current.against.length) })));
