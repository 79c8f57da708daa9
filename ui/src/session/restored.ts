// Puts a prompt that has left the conversation back in a composer.

import type { Host } from "../host/host";
import { call } from "../protocol/client";
import { messageFrom } from "../state/attachments";
import type { Session } from "../state/session.svelte";

/** Its words are there already. `from` is the session that has the checkpoint. */
export async function offerAttachments(host: Host, from: Session, checkpointId: string, to = from): Promise<void> {
  if (!host.offers("_belay/checkpoint/prompt")) return;
  try {
    const written = await call(host, "_belay/checkpoint/prompt", { sessionId: from.id, checkpointId });
    to.draft.attach(messageFrom(to.folder, written).attachments);
  } catch (error) {
    to.report(error);
  }
}
