// A claim's page: what the desk has decided, its posts, how it spread, and who did what.
import { act } from "./actions.js";
import { call, reviewer } from "./api.js";
import { counted, dayName, dotted, element, outsideLink, percent, pill, postText, tag, timeName } from "./dom.js";
import { ask, askClaim, askToMove, edit, field, tell, undo } from "./edits.js";
import {
  RATINGS, STANCES, STATUSES, VERDICTS, accountLink, barPlot, button, choose, compact, countOf, note, part, postFacts,
  postList,
} from "./parts.js";

const WORDED_BY = { post: "In the words of one of its posts.", model: "A model’s wording.", person: "In the desk’s words." };
const MOST_BARS = 60;
const uncut = ({ worded_by, text, example }) => (worded_by === "post" && text.endsWith("…") ? example : text);
const quotes = ({ example, text }) => example !== text && example;

function overTime(days) {
  if (days.length < 2) return [note(days.length ? `All its posts are of ${dayName(days[0][0])}.` : "No post has repeated it yet.")];
  const size = Math.ceil(days.length / MOST_BARS), bars = [];
  for (let start = 0; start < days.length; start += size) {
    const own = days.slice(start, start + size), sum = (column) => own.reduce((total, day) => total + day[column], 0);
    const when = [...new Set([own[0][0], own.at(-1)[0]])].map(dayName).join(" to ");
    bars.push({ posts: sum(1), disputing: sum(2), title: `${when}: ${counted(sum(1), "post")}, ${sum(2).toLocaleString()} disputing` });
  }
  const peak = days.reduce((one, other) => (other[1] > one[1] ? other : one));
  return [barPlot(bars, "plot", "Posts by day"),
    note(`${dayName(days[0][0])} to ${dayName(days.at(-1)[0])}. The peak was ${counted(peak[1], "post")}, on ${dayName(peak[0])}.`,
      days.some((day) => day[2]) && " Those that dispute it are blue.")];
}

function spreadOf({ accounts, top, top_share, by_reach, links, domains, earliest, furthest }) {
  const posts = (title, own) => own.length && [element("h3", "", title),
    element("ul", "brief", ...own.map((post) => element("li", "", postText(post.text), postFacts(post))))];
  const counts = (title, rows) => rows.length && [element("h3", "", title),
    element("ul", "counts", ...rows.map(([name, figure]) => element("li", "", name, element("span", "note", figure))))];
  const share = accounts > top.length && (by_reach || top[0].posts > 1) && ` The top ${top.length} gave ${percent(top_share)} of its ${by_reach ? "reach" : "posts"}.`;
  const parts = [
    accounts && note(`${counted(accounts, "account")} in these files.`, share),
    counts("Accounts", top.filter((one) => by_reach || one.posts > 1).map(({ author, posts: n, reach }) => [accountLink(author), dotted(counted(n, "post"), by_reach && `reach ${compact(reach)}`)])),
    counts("Links that travel with it", links.map(([href, n]) => [outsideLink(href, href) || postText(href), counted(n, "post")])),
    counts("Sites", domains.map(([name, n]) => [postText(name), counted(n, "post")])),
    posts("Earliest in these files", earliest), posts("Furthest-reaching", furthest),
  ].flat().filter(Boolean);
  return parts.length && [element("h2", "", "How it spread"), ...parts];
}

const logOf = (steps) => steps.length && [element("h2", "", "Who did what"), element("ul", "", ...steps.map((one) =>
  element("li", one.undone ? "undone" : "",
    element("p", "", element("strong", "", postText(one.author)), " ", element("span", "post", one.did)),
    element("p", "facts", timeName(one.time), one.undone ? element("span", "", "undone", one.undone_by && " by ", one.undone_by && postText(one.undone_by))
      : Object.assign(button("Undo", () => undo(one.step), "link"), { ariaLabel: `Undo: ${one.did}` })))))];

export function claimPage(id, query) {
  let claim;
  const stance = () => (Object.hasOwn(STANCES, query.get("stance")) ? query.get("stance") : "repeats");
  const change = (kind, details, done) => edit({ kind, claim: claim.claim, ...details }, done);

  // One click sets a field, unless a colleague has just changed it.
  const choice = (name, title, options) => part(tag("div", { className: "choice", role: "group", ariaLabel: title }), (chosen, was) =>
    Object.entries(options).map(([value, words]) => Object.assign(button(words, () => value === chosen || act(async () => {
      const made = await change("set", { field: name, value, was }, `${title}: ${words.toLowerCase()}.`);
      if (!made.step) tell(`Not saved: a colleague has just changed the ${name}. Look again.`);
    }), value), { ariaPressed: value === chosen })));
  const verdict = choice("verdict", "Verdict", { ...VERDICTS, "": "None" }), status = choice("status", "Status", STATUSES);

  // What is being typed is never overwritten, and never overwrites what its writer has not seen. Leaving the box saves it.
  function typed(name, title, box, ...extras) {
    let was = "";
    const clash = tag("p", { className: "refusal", role: "alert" }), keep = element("button", "", "Save");
    const isDraft = () => box.value.trim() !== was;
    const form = element("form", "typed", field(title, box), element("p", "buttons", keep, ...extras), clash);
    box.oninput = () => (keep.hidden = !isDraft());
    form.addEventListener("focusout", ({ relatedTarget }) => {
      if (isDraft() && !clash.textContent && !form.contains(relatedTarget) && document.activeElement !== box) keepDraft(); // not on a change of window
    });
    form.onsubmit = (event) => {
      event.preventDefault();
      keepDraft();
    };
    function keepDraft() {
      const seen = was; // a click on Save may also leave the box, and must not pass over the clash that this finds
      act(async () => {
        if (!isDraft()) return;
        const value = box.value.trim(), made = await change("set", { field: name, value, was: seen }, `The ${name} is saved.`);
        was = made.now ?? value;
        clash.textContent = made.step ? "" : `Not saved yet. While you typed, a colleague changed this to “${was}”. Add what you need of that, and save again.`;
        if (made.step && document.activeElement === keep) box.focus();
      });
    }
    addEventListener("beforeunload", (event) => form.isConnected && isDraft() && event.preventDefault());
    form.show = (value) => {
      if (!isDraft() && value !== was) box.value = was = value;
      box.oninput();
    };
    return form;
  }
  const ownerBox = tag("input", { maxLength: 80, dir: "auto", autocomplete: "off" });
  const take = button("Take it", () => owner.requestSubmit(void (ownerBox.value = reviewer())));
  const owner = typed("owner", "Owner", ownerBox, take);
  const notes = typed("note", "Notes", tag("textarea", { rows: 3, maxLength: 5000, dir: "auto" }));

  function reword() {
    const seen = claim.claim; // it may be merged while the dialog is open
    let was = claim.decided.text;
    const box = tag("textarea", { rows: 4, maxLength: 5000, value: uncut(claim), dir: "auto", required: true });
    ask("Reword the claim", [field("The claim, in one sentence", box)], "Save", async () => {
      const made = await change("set", { claim: seen, field: "text", value: box.value.trim(), was }, "The wording is saved.");
      if (made.step) return;
      was = made.now;
      throw new Error(`While you typed, a colleague reworded it as “${was}”. Save again to replace that.`);
    });
  }
  const merge = () => askClaim("Merge another claim into this one", `Its posts join claim ${claim.claim}, and its number leads here.`,
    claim, "Merge", (other) => change("merge", { others: [other] }, `Claim ${other} is merged into this one.`));

  function attach() {
    const seen = claim.claim;
    const url = tag("input", { type: "url", placeholder: "https://" }), said = tag("textarea", { rows: 3, required: true, value: uncut(claim), dir: "auto" });
    const rating = element("select", "", ...Object.entries({ ...RATINGS, neither: "Neither" }).map(([value, words]) => new Option(words, value)));
    ask("Attach a fact-check", [field("Its address", url), field("The claim that it checked", said), field("What it found", rating)], "Attach",
      () => change("attach", { claim: seen, check: { id: "", claim: said.value, url: url.value, verdict: rating.value } }, "The fact-check is attached."));
  }
  const check = part(tag("section", { id: "check" }), (own, accepted) => {
    const judge = (words, kind, done) => button(words, () => act(() => change(kind, { was: own.claim }, done)));
    if (!own) return element("div", "heading", element("h2", "", "No fact-check"), button("Attach one", attach, "link"));
    return [
      element("h2", "", accepted ? "Fact-check" : "A fact-check that may match"),
      element("p", "check", element("strong", "", `${RATINGS[own.verdict]}: `), postText(own.claim), " ", outsideLink("Read it", own.url)),
      !accepted && own.stance === "disputes" && note("Most of this claim’s posts seem to dispute it."),
      element("p", "buttons", !accepted && judge("It matches", "accept", "The match is accepted."),
        judge(accepted ? "Remove" : "It does not", "reject", "The fact-check is rejected."), button("Attach another", attach)),
    ];
  });

  const onTicked = (words, kind, details, done) => button(words, () => act(async () => {
    if (!posts.ticked().length) return;
    const made = await change(kind, { posts: posts.ticked(), ...details }, done);
    posts.tickAll(false);
    if (kind === "split") location.hash = `claim/${made.claim}`;
    else tabs.querySelector("[aria-pressed=true]").focus({ preventScroll: true }); // the button is disabled now
  }));
  const sides = Object.entries({ repeats: "Repeats it", disputes: "Disputes it", unclear: "Unclear" })
    .map(([side, words]) => Object.assign(onTicked(words, "move", { stance: side }, `Listed under “${STANCES[side]}”.`), { side }));
  function label() {
    const ticked = posts.ticked(), options = Object.entries(VERDICTS).map(([value, words]) => new Option(words, value));
    const given = Object.assign(element("select", "", ...options), { value: claim.verdict ?? "misinformation" });
    const why = note("Each post and its copies get a label of their own, which teaches the detector.");
    ask(`Label ${counted(ticked.length, "post")}`, [field("Label", given), why], "Label", async () => {
      await change("label", { posts: ticked, value: given.value }, "The posts are labelled.");
      posts.tickAll(false);
    });
  }
  const labelTool = button("Label…", label);
  const posts = postList(query, {
    withClaim: false,
    tools: [...sides, onTicked("Split off", "split", {}, "They are a claim of their own now."),
      button("Move…", () => askToMove(posts, claim, stance())), onTicked("Take out", "move", { claim: 0 }, "Taken out of the claim."), labelTool],
  });
  const tabs = part(tag("nav", { className: "tabs", ariaLabel: "Stance" }), (counts, chosen) => Object.entries(STANCES).map(([side, words]) =>
    tag("button", { ariaLabel: words, ariaPressed: side === chosen, onclick: () => choose(query, { stance: side }) }, `${words} `, element("span", "", counts[side].toLocaleString()))));

  const head = part(tag("section", { id: "claim" }), (one) => [
    element("div", "heading",
      element("p", "facts", element("strong", "", `Claim ${one.claim}`), pill(one.verdict),
        one.story_name && tag("a", { href: `#claims?story=${one.story}`, className: "story-link" }, "Story: ", postText(one.story_name))),
      element("p", "buttons", button("Reword", reword, "link"), button("Merge", merge, "link"))),
    element("h1", "", postText(one.text)),
    note(WORDED_BY[one.worded_by], quotes(one) && (one.worded_by === "post" ? " In full:" : " One of its posts:")),
    quotes(one) && element("p", "check", postText(one.example)),
    element("p", "figures", dotted(counted(one.posts, "post"), one.in_last_run < one.posts && `${one.in_last_run.toLocaleString()} in the last run`,
      one.reach > 0 && `${compact(one.reach)} ${one.reach_unit || "reach"}`,
      one.trend && `${one.trend}: from ${one.change[0].toLocaleString()} in ${one.change[2]} to ${one.change[1].toLocaleString()}`)),
    ...overTime(one.days),
    one.merged.length && note(`It has taken in claim${one.merged.length > 1 ? "s" : ""} ${one.merged.join(", ")}.`),
  ]);
  const spread = part(tag("section", { id: "spread" }), spreadOf), log = part(tag("section", { id: "log" }), logOf);
  const decision = tag("section", { id: "decision" },
    element("h2", "", "Verdict"), verdict, note("Every post that repeats the claim inherits it, tomorrow’s too."),
    element("h2", "", "Status"), status, owner, notes);

  function show(data) {
    claim = data;
    const { listed, steps, decided, spread: how, stances, fact_check, accepted, ...heading } = data;
    if (String(data.claim) !== id) history.replaceState(history.state, "", `#claim/${(id = String(data.claim))}`); // it was merged
    head.show(heading);
    verdict.show(decided.verdict, decided.verdict);
    status.show(data.status, decided.status);
    owner.show(decided.owner);
    take.hidden = Boolean(decided.owner);
    notes.show(decided.note);
    check.show(fact_check, accepted);
    tabs.show(stances, stance());
    for (const tool of sides) tool.hidden = tool.side === stance();
    labelTool.hidden = stance() === "disputes";
    posts.show(listed);
    spread.show(how);
    log.show(steps);
    return `Claim ${data.claim}`;
  }
  return {
    node: element("div", "claim-page", head, element("div", "aside", decision, check, spread, log), tag("section", { id: "posts" }, tabs, posts)),
    fetch: () => call("claim", { number: Number(id) || 0, stance: stance(), count: countOf(query) }),
    show,
  };
}
