// The messages that wait for a running turn. The harness holds and saves them.

import type { Host } from "../host/host";
import { call } from "../protocol/client";
import type { QueuedMessage } from "../protocol/generated";
import { enclosureOf, type Message } from "./attachments";

export class Queue {
  messages = $state.raw<QueuedMessage[]>([]);

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
  ) {}

  /** False if no turn is running to take it. */
  async add({ text: message, attachments }: Message, afterTurn: boolean): Promise<boolean> {
    const steer = { sessionId: this.sessionId, message, afterTurn, attachments: attachments.map(enclosureOf) };
    return (await call(this.host, "_session/steer", steer)).queued;
  }

  /** Rejects if the agent already has it. */
  async change({ id: messageId, text, afterTurn }: QueuedMessage): Promise<void> {
    await call(this.host, "_belay/queue/edit", { sessionId: this.sessionId, messageId, text, afterTurn });
  }

  /** Rejects if the agent already has it. */
  async withdraw({ id: messageId }: QueuedMessage): Promise<void> {
    await call(this.host, "_belay/queue/edit", { sessionId: this.sessionId, messageId });
  }
}
