// The side panel: pairing, the tabs to grant, and the panel that the script tag has too. No run can reach this page.
import { render, type VNode } from "preact";
import { Client } from "../client/client";
import { isActive } from "../client/wire";
import { mountPanel, type Panel } from "../panel/panel";
import base from "../ui/base.css" with { type: "text" };
import { Explained } from "../ui/trouble";
import { PairingForm, Settings, Troubles } from "./connection";
import styles from "./sidepanel.css" with { type: "text" };
import { TabList } from "./tablist";
import { language, text } from "./texts";
import { follow, order, type View } from "./view";

const sheet = new CSSStyleSheet();
sheet.replaceSync(base + styles);
document.adoptedStyleSheets = [sheet];
document.documentElement.lang = language;

const welcome = document.body.appendChild(document.createElement("div"));
const header = document.createElement("div");
let view: View;
let running = false;
let starting = false;
let shown = false;
let mounted: { server: string; served: boolean; panel: Panel } | undefined;
let token = "";

function Header(): VNode {
  return (
    <div class="controls">
      <Troubles {...view} />
      {view.working.length > 0 && !running && !starting && (
        <div class="note info borrowed">
          <p>{text("borrowed")}</p>
          <button type="button" class="btn" onClick={() => order({ type: "release" })}>
            {text("release")}
          </button>
        </div>
      )}
      <TabList {...view} folded={shown} />
      {!running && <Settings {...view} />}
    </div>
  );
}

/** A token lasts as long as the worker's connection, so a refused one only means that the next has yet to come. */
async function fetchWhileConnected(...args: Parameters<typeof fetch>): Promise<Response> {
  const response = token ? await fetch(...args) : undefined;
  if (!response || response.status === 401) throw new Error("the extension is not connected");
  return response;
}

function mount(server: string, served: boolean): Panel {
  const client = new Client({ server, token: () => token, fetch: fetchWhileConnected });
  const key = `panel ${server}`;
  return mountPanel(document.body, {
    client,
    language,
    header,
    layout: "fill",
    memory: {
      load: async () => (served ? ((await chrome.storage.session.get(key))[key] as string) : undefined),
      save: (state) => void chrome.storage.session.set({ [key]: state }),
    },
    halt: () => void order({ type: "release" }),
    interruption: () => (view.interruption ? text(`ended.${view.interruption}`) : undefined),
    async start(task) {
      if (!token) throw new Explained(() => text(view.links.some(([, link]) => !link.problem) ? "mcpOnly" : "offline"));
      if (Object.keys(view.grants).length === 0) throw new Explained(() => text("grantFirst"));
      starting = true;
      try {
        return (await client.start({ task })).run;
      } catch (error) {
        starting = false;
        throw error;
      }
    },
    onRun(run) {
      starting = false;
      shown = run !== null;
      running = run !== null && isActive(run);
      draw();
    },
  });
}

function draw(): void {
  const serving = view.links.find(([, link]) => link.token);
  token = serving?.[1].token ?? "";
  // While its server is away, the panel stays with it and with the run that it shows.
  const servers = view.pairing?.servers ?? [];
  const server = serving?.[0] ?? servers.find((one) => one === mounted?.server) ?? servers[0];
  if (server !== mounted?.server || (serving && !mounted?.served)) {
    mounted?.panel.unmount();
    running = shown = false;
    mounted = server ? { server, served: !!serving, panel: mount(server, !!serving) } : undefined;
  }
  mounted?.panel.redraw(); // the cause of a run's end may arrive after its result
  render(
    mounted ? null : (
      <div class="app unpaired">
        <PairingForm />
      </div>
    ),
    welcome,
  );
  render(mounted ? <Header /> : null, header);
}

follow((next) => {
  view = next;
  draw();
});
