// The assistant of the purchasing application in examples/purchase. It is no part of the browseragent binary.
import { type JSX, render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { converse, type Progress } from "./conversation";
import { ReviewCard } from "./review";
import "./purchase.css";

const { url = "", task: suggested = "" } = document.currentScript?.dataset ?? {};

const phases: Record<Progress["phase"], string> = {
  working: "The assistant is working",
  waiting: "Waiting for an approver",
  finished: "The assistant has finished",
  stopped: "The assistant has stopped",
};

/** Shows the requests as the application now has them. If that fails, the list stays until the page is reloaded. */
async function refresh(): Promise<void> {
  const page = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
  document.getElementById("requests")?.replaceChildren(...(page.getElementById("requests")?.childNodes ?? []));
}

function Panel(): JSX.Element {
  const [task, setTask] = useState(suggested);
  const [progress, setProgress] = useState<Progress>();
  const stop = useRef(() => {});
  const busy = progress?.phase === "working" || progress?.phase === "waiting";
  const started = progress !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a commit may lie between any two of these states
  useEffect(() => void (started && refresh().catch(console.warn)), [started, busy, progress?.held]);
  const send = (event: Event): void => {
    event.preventDefault();
    stop.current = converse(task, url, setProgress);
  };
  if (!progress) {
    return (
      <form onSubmit={send}>
        <h2>Assistant</h2>
        <label>
          What do you need?
          <textarea rows={8} required value={task} onInput={(event) => setTask(event.currentTarget.value)} />
        </label>
        <button type="submit">Send</button>
      </form>
    );
  }
  return (
    <>
      <h2>Assistant</h2>
      <p class="task">{task}</p>
      {progress.review && <ReviewCard review={progress.review} />}
      <section class={`state ${progress.phase}`} role="status">
        <h3>{phases[progress.phase]}</h3>
        {progress.held && (
          <>
            <p>The server holds this request until someone approves it in the console.</p>
            <pre>{progress.held}</pre>
          </>
        )}
        {progress.answer && <p>{progress.answer}</p>}
      </section>
      <details>
        <summary>Steps taken</summary>
        {progress.steps.map((step) => (
          <p key={step}>{step}</p>
        ))}
      </details>
      <button type="button" onClick={() => (busy ? stop.current() : setProgress(undefined))}>
        {busy ? "Stop" : "New task"}
      </button>
    </>
  );
}

const panel = document.body.appendChild(document.createElement("aside"));
panel.className = "assistant";
panel.ariaLabel = "Assistant";
render(<Panel />, panel);
