// Changes saved connections, and takes their keys with them. No key is ever read.

import type { Host } from "../../host/host";
import { call } from "../../protocol/client";
import type { Connection, SavedConnection, Settings } from "../../protocol/generated";
import type { App } from "../../state/app.svelte";

export type Owner = Pick<App, "host" | "settings" | "sessions">;

export async function save(app: Owner, connection: Connection): Promise<void> {
  app.settings = await call(app.host, "_belay/connection/save", connection);
  for (const session of app.sessions.values()) if (session.notice?.settings) session.notice = null;
}

/** Changes only what `change` names. */
export function amend(app: Owner, saved: SavedConnection, change: Partial<Connection>): Promise<void> {
  const { name, provider, baseUrl, usesKey } = saved;
  const model = saved.models[0]?.id ?? "";
  return save(app, { name, provider, baseUrl, usesKey, model, contextWindow: null, keepDefault: true, ...change });
}

/** Removes one model or, without one, the connection. */
export async function remove(app: Owner, saved: SavedConnection, model?: string): Promise<void> {
  app.settings = await call(app.host, "_belay/connection/remove", { name: saved.name, model });
  await forgetUnused(app, saved);
}

/** Forgets the secrets that only this connection used, and that it uses no longer. */
export async function forgetUnused(app: Owner, before: SavedConnection): Promise<void> {
  const kept = editable(app.settings).find(({ name }) => name === before.name)?.ownAccounts ?? [];
  for (const account of before.ownAccounts.filter((it) => !kept.includes(it))) await forget(app.host, account);
}

/** A key belongs to a server, so every connection to that server loses it. */
export async function forgetKey(app: Owner, saved: SavedConnection): Promise<void> {
  await forget(app.host, keyAccount(saved.baseUrl));
  for (const user of keyUsers(app.settings, saved.baseUrl)) await amend(app, user, { usesKey: false });
}

/** The connections that use the saved key of the server at this address. */
export function keyUsers(settings: Settings | null, baseUrl: string): SavedConnection[] {
  return editable(settings).filter((it) => it.usesKey && keyAccount(it.baseUrl) === keyAccount(baseUrl));
}

export function editable(settings: Settings | null): SavedConnection[] {
  return settings?.connections.filter(({ fromEnvironment }) => !fromEnvironment) ?? [];
}

async function forget(host: Host, account: string): Promise<void> {
  const outcome = await host.forgetKey(account);
  if (!outcome.done) throw new Error(`The keychain's entry for ${account} could not be removed.\n${outcome.problem}`);
}

function keyAccount(baseUrl: string): string {
  return URL.canParse(baseUrl) ? new URL(baseUrl).origin : "";
}
