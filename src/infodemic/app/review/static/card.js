// One post, with its label and who gave it.
import { act } from "./actions.js";
import { call } from "./api.js";
import { $, NAMES, counted, dayName, dotted, element, inherited, outsideLink, pill, postText, timeName } from "./dom.js";
import { picturesOf } from "./pictures.js";

const VARIANTS = 20;
const HOW = { claim: "with a whole claim", settled: "settled it", file: "a labels file" };
let current, variantsWanted;

export function showCard(post, settling) {
  [current, variantsWanted] = [post, VARIANTS];
  $("text").textContent = post?.text ?? "Nothing is left to ask. Every post has a label.";
  $("pictures").replaceChildren(picturesOf(post));
  const origin = dotted(post?.post_id && `id ${post.post_id}`, post?.day && dayName(post.day));
  $("origin").replaceChildren(origin, " ", outsideLink("See the original", post?.link));
  Object.assign($("copies"), { hidden: !(post?.copies > 1), open: false });
  $("copies").firstElementChild.textContent = `Posted ${post?.copies.toLocaleString()} times. See every wording`;
  $("variants").replaceChildren();
  $("more-variants").hidden = true;
  $("settling").hidden = !post?.others;
  $("settle").checked = Boolean(post?.others && settling && !post.settled_by);
  $("settle-words").textContent = post?.settled_by
    ? `${post.settled_by} has settled this. Tick to put your answer in its place`
    : "Settle it: my answer stands, and the others are set aside";
  showLabel(post);
}

export function showLabel(post) {
  const label = post?.history ? [pill(post.label) ?? inherited(post.inherited) ?? element("span", "pill", "No label yet")] : [];
  if (post?.label === "disputed") label.push(` counts as ${NAMES[post.verdict].toLowerCase()} for now`);
  $("label").replaceChildren(...label);
  $("history").replaceChildren(...(post?.history ?? []).map((answer) => {
    const words = dotted(answer.reviewer, HOW[answer.kind], timeName(answer.time), answer.undone && "undone");
    return element("li", answer.undone ? "undone" : "", pill(answer.verdict), words);
  }));
}

async function loadVariants() {
  const { total, items } = await call("variants", { post: current.post, count: variantsWanted });
  $("variants").replaceChildren(...items.map(({ text, copies }) =>
    element("li", "", postText(text), element("span", "note", `×${copies.toLocaleString()}`))));
  const left = total - items.length;
  Object.assign($("more-variants"), { hidden: !left, textContent: `Show more (${counted(left, "wording")} left)` });
}

$("copies").ontoggle = () => $("copies").open && act(loadVariants);
$("more-variants").onclick = () => {
  variantsWanted *= 3;
  act(loadVariants);
};
