// The desktop shell as a host. The only file that imports Tauri; `src-tauri/src/commands.rs` is the other end.

import { invoke, isTauri } from "@tauri-apps/api/core";
import { Advertised } from "./advertised";
import { type Host, type HostMessage, type KeyOutcome, refusal, RpcError } from "./host";

type Outcome =
  | { kind: "answer"; ticket: string; result: unknown; error: { message: string; data?: unknown } | null }
  /** The harness ended, or never started. */
  | { kind: "unanswered"; ticket: string; message: string };

/** Outcomes come last in a batch. */
type Batch = (HostMessage | { kind: "initialized"; answer: unknown } | { kind: "command"; id: string } | Outcome)[];

/** Tells this load of the page from the one before, whose answers may still arrive. */
const page = crypto.getRandomValues(new Uint32Array(2)).join("-");
const waiting = new Map<string, { resolve: (result: unknown) => void; reject: (error: RpcError) => void }>();
const advertised = new Advertised();
let requestCount = 0;
let lastCall: Promise<unknown> = Promise.resolve();
let runCommand: ((id: string) => void) | undefined;

export const inShell = isTauri();

export const tauriHost: Host = {
  desktop: {
    settings: () => invoke("desktop_settings"),
    prefer: (change) => inOrder("prefer", { change }),
    chooseHarness: () => invoke("choose_harness"),
    useBundledHarness: () => invoke("use_bundled_harness"),
    setMenu(entries, run) {
      runCommand = run;
      void inOrder("set_menu", { entries });
    },
    showing: (sessionId) => void inOrder("showing", { sessionId }),
  },
  async attach(receive) {
    deliver(await inOrder<Batch>("attach", { page }), receive);
    // The shell refuses a page that fell too far behind. A reload replays what was missed.
    keepReceiving(receive).catch(() => location.reload());
  },
  request(method, params) {
    const ticket = `${page}:${++requestCount}`;
    return new Promise((resolve, reject) => {
      waiting.set(ticket, { resolve, reject });
      inOrder("request", { ticket, method, params: params ?? {} }).catch((error: unknown) =>
        settle({ kind: "unanswered", ticket, message: `The request could not be sent: ${String(error)}` }),
      );
    });
  },
  notify: (method, params) => void inOrder("notify", { method, params: params ?? {} }),
  offers: (method) => advertised.has(method),
  answer: (approvalId, result) => void inOrder("answer", { approvalId, result }),
  pickFolder: (title) => invoke<string | null>("pick_folder", { title }),
  saveText: (name, text) => invoke<boolean>("save_text", { name, text }),
  saveKey: (account, key) => keyOutcome(invoke("save_key", { account, key })),
  holdKey: (account, key) => invoke("hold_key", { account, key }),
  forgetKey: (account) => keyOutcome(invoke("forget_key", { account })),
  openLink: (url) => void invoke("open_link", { url }),
  openFile: (path, line) => invoke("open_file", { path, line }),
  openLogs: () => void invoke("open_logs"),
  restartHarness: () => void invoke("restart_harness"),
  ready: () => void invoke("ready"),
};

/** Each call is a fetch of its own, and a cancel must not overtake its prompt. */
function inOrder<T>(command: string, args: Record<string, unknown>): Promise<T> {
  const call = lastCall.then(() => invoke<T>(command, args));
  lastCall = call.catch(reportError);
  return call;
}

async function keepReceiving(receive: (batch: HostMessage[]) => void): Promise<never> {
  for (;;) deliver(await invoke<Batch>("receive", { page }), receive);
}

function deliver(batch: Batch, receive: (batch: HostMessage[]) => void): void {
  const messages: HostMessage[] = [];
  const outcomes: Outcome[] = [];
  for (const message of batch) {
    if (message.kind === "initialized") advertised.read(message.answer);
    else if (message.kind === "command") queueMicrotask(() => runCommand?.(message.id));
    else if (message.kind === "answer" || message.kind === "unanswered") outcomes.push(message);
    else messages.push(message);
  }
  try {
    if (messages.length > 0) receive(messages);
  } catch (error) {
    // One message that cannot be drawn must not end the flow.
    reportError(error);
  }
  outcomes.forEach(settle);
}

function settle(outcome: Outcome): void {
  const request = waiting.get(outcome.ticket);
  waiting.delete(outcome.ticket);
  if (outcome.kind === "unanswered") request?.reject(new RpcError(outcome.message, null));
  else if (outcome.error) request?.reject(refusal(outcome.error));
  else request?.resolve(outcome.result);
}

function keyOutcome(call: Promise<unknown>): Promise<KeyOutcome> {
  return call.then(
    () => ({ done: true }),
    (problem: unknown) => ({ done: false, problem: String(problem) }),
  );
}
