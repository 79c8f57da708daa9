// The messages that wait for a running turn. The harness holds them; a copy here outlives it.

import type { Host } from "../host/host";
import { call } from "../protocol/client";
import type { QueuedMessage } from "../protocol/generated";
import { pathsOf, type Message } from "./attachments";
import { recallList, rememberList } from "./saved";

export class Queue {
  messages = $state.raw<QueuedMessage[]>([]);

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
  ) {}

  /** False if no turn is running to take it. */
  async add({ text: message, attachments }: Message, afterTurn: boolean): Promise<boolean> {
    const steer = { sessionId: this.sessionId, message, afterTurn, paths: pathsOf(attachments) };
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

  keep(messages: QueuedMessage[]): void {
    this.messages = messages;
    rememberList(`queue.${this.sessionId}`, messages);
  }

  /** What waited when a harness last said. */
  kept(): QueuedMessage[] {
    return recallList(`queue.${this.sessionId}`);
  }
}
