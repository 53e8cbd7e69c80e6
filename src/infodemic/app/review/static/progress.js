// How far the work has come, in words.
import { $, counted, element, percent } from "./dom.js";

const about = ({ value, low, high }) =>
  [element("strong", "", `about ${percent(value)}`), ` (probably ${percent(low)} to ${percent(high)})`];

function measured({ random_labels, share, accuracy, accuracy_needs, run }) {
  const drawn = counted(random_labels, "post");
  const found = share ? [`Going by ${drawn} drawn at random, `, ...about(share), " are misinformation. "] : [];
  if (!accuracy) return [...found, "How often the detector is right is not measured yet. ", accuracy_needs];
  const detector = run.method === "fast" ? "the detector" : `this page’s own detector (not ${run.method}’s)`;
  return [...found, `On an even mix of fine posts and misinformation, ${detector} gets `, ...about(accuracy), " right."];
}

export function showProgress(status) {
  const { counts, agreement } = status;
  const { misinformation, reliable, unsure } = counts;
  const sure = `${counted(misinformation + reliable, "different post")} (${misinformation.toLocaleString()} misinformation and ${reliable.toLocaleString()} fine)`;
  const words = unsure ? `${sure}, and ${unsure.toLocaleString()} unsure` : misinformation + reliable ? sure : "none yet";
  $("counts").replaceChildren(element("strong", "", "Labels: "), words);
  $("measured").replaceChildren(...measured(status).filter(Boolean));
  $("agreement").textContent = !agreement ? ""
    : `Where two reviewers saw one post, their first answers agreed in ${Math.round(agreement.share * agreement.pairs)} of ${counted(agreement.pairs, "case")}.`;
  $("refitting").hidden = !status.refitting;
}
