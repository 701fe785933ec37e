import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../client/client";
import type { Question } from "../client/wire";
import { Failure, useAttempt } from "./attempt";
import { useArrival } from "./focus";
import { Icon } from "./icon";
import { Long } from "./plain";
import { TextBox } from "./textbox";
import { useWording } from "./texts";

interface Props {
  client: Client;
  question: Question;
  onAnswered: () => void;
}

/** Puts the model's question to the person. Key it by the question's id. */
export function QuestionCard({ client, question, onAnswered }: Props): VNode {
  const wording = useWording();
  const card = useArrival<HTMLElement>();
  const attempt = useAttempt();
  const [answer, setAnswer] = useState("");
  const takeover = question.type === "takeover";
  const title = wording.text(takeover ? "question.takeover" : "question.title");
  const empty = !takeover && answer.trim() === "";
  function send(): void {
    if (!empty) attempt.run(() => client.answer(question, answer.trim()).finally(onAnswered));
  }
  return (
    <section ref={card} class="card question" tabIndex={-1} aria-label={title}>
      <header>
        <Icon name="question" />
        <h2>{title}</h2>
      </header>
      <div class="facts">
        <p class="prose">
          <Long text={question.text} room={1000} />
        </p>
        {!takeover && (
          <TextBox label={wording.text("question.answer")} value={answer} onInput={setAnswer} onEnter={send} />
        )}
        <Failure error={attempt.error} />
        <div class="aside">
          <span class="muted">{wording.text(takeover ? "question.yours" : "question.caution")}</span>
          <button
            type="button"
            class="btn primary"
            aria-disabled={empty || attempt.busy}
            onClick={(event) => event.isTrusted && send()}
          >
            {wording.text(takeover ? "question.finished" : "question.send")}
          </button>
        </div>
      </div>
    </section>
  );
}
