// What the page holds beside its cookie. The harness's sign-in page, `serve/pages/login.js`, puts it there.

import { recall } from "../state/saved";

/** For the WebSocket, which takes no headers. */
export function protocols(): string[] {
  return ["acp", `belay-proof.${recall("proof")}`];
}

/** A refused WebSocket tells a page nothing, so it asks. False if the harness cannot be reached. */
export async function isShutOut(): Promise<boolean> {
  const headers = { "Belay-Proof": recall("proof") };
  const answer = await fetch("/login", { method: "POST", headers }).catch(() => null);
  return answer?.status === 401;
}

/** Takes along a token in the address. */
export function signIn(): void {
  location.replace(`/login${location.hash}`);
}

/** Drafts go too, since the next user of this browser may be someone else. */
export async function signOut(): Promise<void> {
  await fetch("/login", { method: "DELETE" }).catch(() => null);
  localStorage.clear();
  signIn();
}
