// Making an edit, saying that it is done, undoing it, and the dialogs that ask for one.
import { act } from "./actions.js";
import { call, save } from "./api.js";
import { $, counted, element, postText, tag } from "./dom.js";
import { button, changed, note } from "./parts.js";

const NOTICE_MS = 10_000, SLOW_MS = 1500, CHOICES = 8;
let timer;

export function tell(words, ...controls) {
  clearTimeout(timer);
  $("done").replaceChildren(words, ...controls);
  $("done").hidden = false;
  timer = setTimeout(() => ($("done").hidden = true), NOTICE_MS);
}

// Return the edit's step and claim, or `now` if a colleague had changed the field and nothing was stored.
export async function edit(change, done) {
  const waiting = ["split", "watch"].includes(change.kind)
    && setTimeout(() => tell("A new claim gets its number once any run has finished numbering its own…"), SLOW_MS);
  const made = await save("edit", change).finally(() => clearTimeout(waiting)).finally(changed);
  if (made.step) tell(done, change.kind === "undo" ? "" : button("Undo", () => undo(made.step), "link"));
  return made;
}

export const undo = (step) => act(() => edit({ kind: "undo", value: step }, "Undone."));
export const field = (title, control) => element("label", "", title, control);

// A refusal is shown in the dialog, which keeps what was typed.
export function ask(title, controls, verb, submit) {
  const refusal = tag("p", { className: "refusal", role: "alert" });
  const form = element("form", "", element("h2", "", title), ...controls, refusal,
    element("p", "buttons", element("button", "primary", verb), button("Cancel", () => dialog.close())));
  const dialog = tag("dialog", { className: "asking", ariaLabel: title, onclose: () => dialog.remove() }, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    act(() => dialog.open && submit().then(() => dialog.close(), (error) => (refusal.textContent = error.message)));
  };
  document.body.append(dialog);
  dialog.showModal();
}

// Ask for one of the other claims. Those of `near`'s story are offered first.
export function askClaim(title, explanation, near, verb, submit) {
  const list = element("div", "choices");
  const box = tag("input", { type: "search", placeholder: "Words, or a claim’s number", ariaLabel: "Find a claim", oninput: () => act(offer) });
  async function offer() {
    const story = !box.value && near?.story_name ? near.story : 0;
    const { items } = await call("claims", { search: box.value, story, count: CHOICES + 1 });
    const others = items.filter((one) => one.claim !== near?.claim).slice(0, CHOICES);
    list.replaceChildren(...others.map((one) => element("label", "",
      tag("input", { type: "radio", name: "claim", value: one.claim, required: true }),
      element("span", "number", `${one.claim}`), postText(one.text), element("span", "note", counted(one.posts, "post")))));
  }
  ask(title, [note(explanation), box, list], verb, async () => {
    if (!list.querySelector(":checked")) throw new Error("Choose a claim from the list.");
    await submit(Number(list.querySelector(":checked").value));
  });
  act(offer);
}

export function askNewClaim(sentence = "", posts = []) {
  const box = tag("textarea", { rows: 3, required: true, maxLength: 5000, value: sentence, dir: "auto" });
  const later = `${posts.length ? `It starts with ${counted(posts.length, "ticked post")}. ` : ""}Each run from now on looks for posts that repeat it.`;
  ask("A new claim", [field("The claim, in one sentence", box), note(later)], "Make the claim", async () => {
    const { claim } = await edit({ kind: "watch", value: box.value, posts }, "The claim is made.");
    location.hash = `claim/${claim}`;
  });
}

export function askToMove(list, near, stance = "repeats") {
  const posts = list.ticked();
  askClaim(`Move ${counted(posts.length, "post")}`, "Their copies go with them.", near, "Move", async (claim) => {
    await edit({ kind: "move", claim, posts, stance }, `Moved to claim ${claim}.`);
    list.tickAll(false);
  });
}
