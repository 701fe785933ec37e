// The side panel's own texts. Those of the shared panel are in ../ui.

const english = {
  pairTitle: "Pair with browseragent",
  pairHelp: "Start the server, then run this in a terminal and enter the code that it prints.",
  code: "Pairing code",
  pair: "Pair",
  servers: "Servers",
  serversHelp: "Addresses on this computer, separated by spaces. The defaults are those of serve and mcp --extension.",
  save: "Save",
  unpair: "Unpair",
  settings: "Settings",
  tabs: "Tabs",
  granted: "{count} granted",
  noneGranted: "Grant the tabs that the agent may read and operate. It cannot see the others.",
  noTabs: "Open a web page to grant it.",
  grantFirst: "Grant a tab first.",
  grant: "Grant",
  revoke: "Revoke",
  inUse: "In use",
  opened: "Opened by the run",
  borrowed: "A run that was started elsewhere is using your tabs.",
  release: "Take back",
  connected: "Connected",
  disconnected: "Not connected",
  mcpOnly: "Connected to an MCP server. Give tasks in your MCP client, or start browseragent serve to give them here.",
  reload: "Reload the extension",
  pairAgain: "Pair again",
  address: "Give addresses on this computer, such as 127.0.0.1:7878.",
  codeRefused: "That code is wrong, used or expired. Run browseragent extension for a new one.",
  impostor: "The program at {server} is not the browseragent that this extension was paired with.",
  offline: "No server answers. Start browseragent serve, or check its address under Settings.",
  store: "The server cannot read its pairings. Run browseragent extension to see why.",
  unpaired: "The server at {server} no longer knows this extension.",
  version:
    "The versions differ: this extension is {ours}, and the server is {theirs}. Run browseragent extension, then reload it here.",
};

const chinese: typeof english = {
  pairTitle: "与 browseragent 配对",
  pairHelp: "先启动服务器，再在终端运行以下命令，并输入它显示的配对码。",
  code: "配对码",
  pair: "配对",
  servers: "服务器",
  serversHelp: "本机地址，以空格分隔。默认值分别对应 serve 和 mcp --extension。",
  save: "保存",
  unpair: "取消配对",
  settings: "设置",
  tabs: "标签页",
  granted: "已授权 {count} 个",
  noneGranted: "请授权助手可以读取和操作的标签页。它看不到其他标签页。",
  noTabs: "请先打开一个网页，再授权。",
  grantFirst: "请先授权一个标签页。",
  grant: "授权",
  revoke: "撤销",
  inUse: "使用中",
  opened: "由任务打开",
  borrowed: "在别处启动的任务正在使用你的标签页。",
  release: "收回",
  connected: "已连接",
  disconnected: "未连接",
  mcpOnly: "已连接到 MCP 服务器。请在 MCP 客户端中下达任务，或启动 browseragent serve 后在此下达。",
  reload: "重新加载扩展程序",
  pairAgain: "重新配对",
  address: "请填写本机地址，例如 127.0.0.1:7878。",
  codeRefused: "配对码错误、已使用或已过期。请运行 browseragent extension 获取新的配对码。",
  impostor: "{server} 上的程序不是与此扩展程序配对的 browseragent。",
  offline: "没有服务器响应。请启动 browseragent serve，或在“设置”中检查其地址。",
  store: "服务器无法读取配对信息。请运行 browseragent extension 查看原因。",
  unpaired: "{server} 上的服务器已不再识别此扩展程序。",
  version: "版本不一致：此扩展程序为 {ours}，服务器为 {theirs}。请运行 browseragent extension，然后重新加载扩展程序。",
};

export type TextKey = keyof typeof english;

export const language: string = navigator.languages.find((tag) => /^(en|zh)\b/.test(tag)) ?? "en";

export function text(key: TextKey, values: Record<string, string | number> = {}): string {
  const texts = language.startsWith("zh") ? chinese : english;
  return texts[key].replace(/\{(\w+)\}/g, (_, name: string) => String(values[name] ?? ""));
}
