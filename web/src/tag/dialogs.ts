// A JavaScript dialog blocks the page, so it cannot wait for the model. One that the agent's input opens is declined
// and reported. To accept it, the server repeats that input with the answer ready.
import { wrap } from "../cause/wrap";
import { isRunning, stepOf, suspendStep, tell } from "./run";
import { whose } from "./whose";

export interface Primed {
  kind: string;
  message: string;
  text: string;
}

let primed: Primed[] = [];

export function prime(answers: Primed[]): void {
  primed = answers;
}

export function answerDialogs(): void {
  const declined = { alert: undefined, confirm: false, prompt: null };
  for (const [kind, no] of Object.entries(declined)) {
    wrap(globalThis, kind, (proceed, [said = "", offered = ""]) => {
      const cause = whose();
      if (!isRunning() || (cause.origin !== "input" && cause.origin !== "untraced")) return proceed();
      const message = String(said).slice(0, 2000).toWellFormed();
      const ready = primed[0];
      if (ready?.kind === kind && ready.message === message) {
        primed.shift();
        return kind === "confirm" ? true : ready.text;
      }
      tell({ type: "dialog", kind, message, default: String(offered).slice(0, 2000), step: stepOf(cause) });
      if (kind !== "alert") suspendStep();
      return no;
    });
  }
}
