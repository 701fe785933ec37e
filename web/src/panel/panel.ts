// The panel that the script tag and the extension share. It shows a run and returns a person's answers; what needs
// approval, and whether an answer counts, is the server's to say.
import { h, render } from "preact";
import type { Client } from "../client/client";
import type { Run } from "../client/wire";
import device from "../device/panel.css" with { type: "text" };
import base from "../ui/base.css" with { type: "text" };
import card from "../ui/card.css" with { type: "text" };
import { DraftsContext } from "../ui/drafts";
import { type Texts, Wording, WordingContext } from "../ui/texts";
import { panelEvents } from "./events";
import floating from "./floating.css" with { type: "text" };
import { type Memory, recall, sessionMemory } from "./memory";
import styles from "./panel.css" with { type: "text" };
import { PanelState } from "./state";
import { PanelView } from "./view";

export interface PanelOptions {
  client: Client;
  /** Starts a run, and returns its id. An `Explained` error that it throws is shown in its own words. */
  start: (task: string) => Promise<string>;
  /** Names who is signed in, or throws `SignedOut`. Without it, the panel has one user. */
  user?: () => Promise<string>;
  /** Whether the agent is at work here, even if the server cannot be asked. */
  isOperating?: () => boolean;
  /** Cuts the agent off without the server. */
  halt?: () => void;
  /** Says why a run was interrupted, if that is known here. */
  interruption?: () => string | undefined;
  /** `floating`, the default, is a launcher in a corner. `fill` takes the whole root, which needs a height. */
  layout?: "floating" | "fill";
  /** A BCP 47 tag. The default is the browser's. */
  language?: string;
  /** The default is the system's. */
  theme?: "light" | "dark";
  /** The default is sessionStorage. */
  memory?: Memory;
  /** Shown above the run. */
  header?: HTMLElement;
  /** Called when the run in view changes, or its status does. */
  onRun?: (run: Run | null) => void;
}

export interface Panel {
  open(): void;
  close(): void;
  /** Replaces any of the texts of ui/english.ts. With no language, it is that of the options. */
  setTexts(language?: string, texts?: Partial<Texts>): void;
  /** Draws it again, for when one of the options' functions has a new answer. */
  redraw(): void;
  /** Asks again who is signed in. */
  checkUser(): void;
  unmount(): void;
}

/** Draws the panel, with the run that it last showed. Its styles are a constructed sheet, which no CSP forbids. */
export function mountPanel(root: ShadowRoot | HTMLElement, options: PanelOptions): Panel {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(base + card + styles + device + (options.layout === "fill" ? "" : floating));
  const scope = root instanceof ShadowRoot ? root : document;
  scope.adoptedStyleSheets = [...scope.adoptedStyleSheets, sheet];
  const container = root.appendChild(document.createElement("div"));
  container.style.display = "contents";
  for (const type of panelEvents) {
    container.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
  }

  const memory = options.memory ?? sessionMemory;
  let wording = new Wording(options.language, undefined, "user");
  let state: PanelState | undefined;
  let mounted = true;

  function draw(): void {
    if (!state || !mounted) return;
    const view = h(DraftsContext.Provider, { value: state.drafts }, h(PanelView, { options, state }));
    render(h(WordingContext.Provider, { value: wording }, view), container);
  }

  const recalled = recall(memory).then((last) => {
    state = new PanelState(options, memory, last, draw);
    draw();
    void state.checkUser();
    return state;
  });

  return {
    open: () => void recalled.then((shown) => shown.change({ open: true })),
    close: () => void recalled.then((shown) => shown.change({ open: false })),
    checkUser: () => void state?.checkUser(),
    redraw: draw,
    setTexts(language, texts) {
      wording = new Wording(language ?? options.language, texts, "user");
      draw();
    },
    unmount() {
      mounted = false;
      render(null, container);
      container.remove();
      scope.adoptedStyleSheets = scope.adoptedStyleSheets.filter((other) => other !== sheet);
    },
  };
}
