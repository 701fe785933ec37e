import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Client } from "../client/client";
import { Failure, useAttempt } from "../ui/attempt";
import { TextBox } from "../ui/textbox";
import { useWording } from "../ui/texts";
import { linkTo } from "./route";

/** What is in the form outlasts a look at another run. The address also stays for the next task. */
const draft = { task: "", url: "" };

export function NewTask({ client }: { client: Client }): VNode {
  const wording = useWording();
  const attempt = useAttempt();
  const [form, setForm] = useState({ ...draft });
  const taskBox = useRef<HTMLTextAreaElement>(null);
  const urlBox = useRef<HTMLInputElement>(null);
  const edit = (change: Partial<typeof draft>): void => setForm({ ...Object.assign(draft, change) });

  function start(event?: Event): void {
    event?.preventDefault();
    const [task, url] = [draft.task.trim(), draft.url.trim()];
    // Whether a task needs an address is the server's to say: one with services may not.
    if (!task) {
      taskBox.current?.focus();
      return;
    }
    attempt.run(async () => {
      const { run } = await client.start({ task, url });
      draft.task = "";
      location.hash = linkTo(run);
    });
  }

  return (
    <form class="sheet" onSubmit={start}>
      <h1>{wording.text("welcome")}</h1>
      <p class="muted">{wording.text("promise")}</p>
      <label for="task">
        {wording.text("task")}
        <TextBox
          id="task"
          box={taskBox}
          hint={wording.text("console.example")}
          value={form.task}
          onInput={(task) => edit({ task })}
          onEnter={() => (draft.task.trim() && !draft.url.trim() ? urlBox.current?.focus() : start())}
        />
      </label>
      <label>
        {wording.text("console.url")}
        <input
          ref={urlBox}
          id="url"
          class="field"
          inputMode="url"
          autocapitalize="off"
          spellcheck={false}
          placeholder="https://shop.example"
          value={form.url}
          onInput={(event) => edit({ url: event.currentTarget.value })}
        />
      </label>
      <Failure error={attempt.error} />
      <button type="submit" class="btn primary" aria-disabled={attempt.busy}>
        {wording.text("start")}
      </button>
    </form>
  );
}
