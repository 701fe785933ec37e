const loopback = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])\.?$/;

/** The address as a URL, if it is that of a web page. */
export function webAddress(address: string | undefined): URL | undefined {
  const url = address && URL.canParse(address) ? new URL(address) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
}

/** Reads what a user typed as the origin of a server on this machine. */
export function serverOrigin(typed: string): string | undefined {
  const url = webAddress(typed.includes("://") ? typed : `http://${typed}`);
  return url && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname) ? url.origin : undefined;
}

/** Says whether an address leads to one of the servers, whose console can approve, by any name for loopback. */
export function leadsToServer(address: string | undefined, servers: string[]): boolean {
  const url = webAddress(address);
  return !!url && loopback.test(url.hostname) && servers.some((server) => new URL(server).port === url.port);
}

/** Only a web page can be granted, and never one that could approve its own run. */
export function grantable(address: string | undefined, servers: string[]): boolean {
  return !!webAddress(address) && !leadsToServer(address, servers);
}
