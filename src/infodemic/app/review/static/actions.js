// What the reviewer asks for happens in order, one thing at a time, and a failure is shown until it is mended.
import { NoConnection } from "./api.js";
import { $ } from "./dom.js";

let line = Promise.resolve(), waiting = 0, problem = null;

export const isBusy = () => waiting > 0;

export function showProblem(error) {
  problem = error;
  Object.assign($("problem"), { textContent: error?.message ?? "", hidden: !error });
}

export function reconnected() {
  if (problem instanceof NoConnection) showProblem(null);
}

export function act(action) {
  document.body.ariaBusy = ++waiting > 0;
  line = line.then(action).then(() => showProblem(null), showProblem).then(() => {
    document.body.ariaBusy = --waiting > 0;
  });
}
