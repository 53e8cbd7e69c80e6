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

// What the page does by itself is `quiet`: its success does not clear the failure of what the person asked for.
export function act(action, quiet = false) {
  document.body.ariaBusy = ++waiting > 0;
  const succeeded = () => quiet && problem?.isOfAction || showProblem(null);
  const failed = (error) => showProblem(Object.assign(error, { isOfAction: !quiet }));
  line = line.then(action).then(succeeded, failed).then(() => {
    document.body.ariaBusy = --waiting > 0;
  });
}
