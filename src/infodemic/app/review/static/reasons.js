// Why a post has its score, in a reader's terms.
import { call } from "./api.js";
import { $, element, factCheck, percent, pill, postText, tag } from "./dom.js";

const PAUSE_MS = 250; // a reviewer who answers faster than this does not wait for the encoder
let timer, current;

function scoreNote({ score, stored, live, earlier, method }) {
  if (earlier) return "This is the score that the post had on its own day.";
  if (!live) {
    const reasons = method === "fast" ? "" : ` It comes from ${method}; the reasons below come from this page’s quicker detector.`;
    return `This is the score in queue.csv, which takes in your answers at the next run.${reasons}`;
  }
  const moved = stored !== null && stored.toFixed(2) !== score.toFixed(2);
  return moved ? `The score takes in the latest answers. In queue.csv it is still ${stored.toFixed(2)}.` : "";
}

function showScore(scoring) {
  const [below, above] = scoring.read_first ? ["Not among the posts to read first", "One of the posts to read first"]
    : ["Not flagged", "Flagged"];
  $("score").replaceChildren(element("strong", "", scoring.flagged ? above : below), `, with a score of ${scoring.score.toFixed(2)}`);
  $("scale").style.setProperty("--score", percent(scoring.score));
  $("scale").style.setProperty("--cut", percent(scoring.threshold));
  $("score-note").textContent = `The dot is this post, and flags begin at the line. ${scoreNote(scoring)}`;
}

export function showReasons(post) {
  current = post;
  clearTimeout(timer);
  $("why").hidden = !post || post.blind;
  if ($("why").hidden) return;
  $("scoring").hidden = !post.scoring;
  if (post.scoring) showScore(post.scoring);
  const claim = post.claim && element("p", "",
    `It seems to ${post.claim.disputes ? "dispute" : "repeat"} a claim that is going round. `,
    tag("a", { href: `./#claim/${post.claim.claim}` }, `Open claim ${post.claim.claim}`));
  $("links").replaceChildren(factCheck(post.fact_check), claim ?? "");
  $("phrases").replaceChildren();
  $("alike").hidden = true;
  timer = setTimeout(() => loadReasons(post).catch(() => {}), PAUSE_MS); // labelling goes on without them
}

async function loadReasons(post) {
  const { raising, lowering, nearest } = await call("reasons", { post: post.post });
  if (current !== post) return;
  const row = (title, phrases, style) => phrases.length
    ? [element("dt", "", title), element("dd", "", ...phrases.map((phrase) => element("q", style, postText(phrase))))] : [];
  $("phrases").replaceChildren(
    ...row("Raises the score", raising, "misinformation"), ...row("Lowers the score", lowering, "reliable"));
  $("alike").hidden = !nearest.length;
  $("nearest").replaceChildren(...nearest.map(({ text, label }) => element("li", "", postText(text), pill(label))));
}
