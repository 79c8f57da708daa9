// What the window needs from whatever shows it. The desktop shell is one host, and a browser another.

import type { Failure, Methods } from "../protocol/generated";
import type { Desktop } from "./desktop";

export interface Host {
  readonly desktop?: Desktop;
  /**
   * Starts the flow of messages, in order and in batches. The first batch holds the harness's
   * state, every waiting approval, and a folder that was named on the command line.
   */
  attach(receive: (batch: HostMessage[]) => void): Promise<void>;
  /**
   * Sends an ACP request; the host has already sent `initialize`. It settles only after every
   * message that the harness sent before its answer has been received. Rejects with an `RpcError`.
   */
  request(method: string, params: unknown): Promise<unknown>;
  notify(method: string, params: unknown): void;
  /** Whether the harness advertises a method. Reactive, and settled before any request is. Hide what it lacks. */
  offers(method: keyof Methods): boolean;
  /** Answers an approval with the result of `session/request_permission`. */
  answer(approvalId: string, result: unknown): void;
  /** Resolves to null if the user cancels. */
  pickFolder(title: string): Promise<string | null>;
  /** Lets the user save text, suggesting a file name. Resolves to false if they cancel, and rejects with the cause. */
  saveText(name: string, text: string): Promise<boolean>;
  /** Puts a key in the OS keychain. It can never be read back. */
  saveKey(account: string, key: string): Promise<KeyOutcome>;
  /** Holds a key in memory until the app quits. */
  holdKey(account: string, key: string): Promise<void>;
  forgetKey(account: string): Promise<KeyOutcome>;
  /** Opens an http, https or mailto link in the user's own program. */
  openLink(url: string): void;
  /** Opens a file as text in the user's editor, or shows a folder. It never runs one. */
  openFile?(path: string, line?: number): Promise<void>;
  openLogs?: () => void;
  /** Makes a browser forget what lets it in. */
  signOut?: () => Promise<void>;
  /** Starts the harness again, also after the host has given up on it. It asks first if that would stop work. */
  restartHarness(): void;
  /** Tells the host that the first usable frame is drawn. */
  ready(): void;
}

export type HostMessage =
  | { kind: "notification"; method: string; params: unknown }
  /** `params` are those of `session/request_permission`. */
  | { kind: "approval"; id: string; params: unknown }
  /** The approval was answered or withdrawn. */
  | { kind: "approvalGone"; id: string }
  /** After a restart, sessions must be loaded again. `cause` says how the last harness ended. */
  | { kind: "harness"; state: "running" | "restarting" | "failed"; cause: string | null }
  /** Folders that were dropped on the window, or paths that were named on the command line. */
  | { kind: "open"; paths: string[] }
  | { kind: "dropped"; files: string[] }
  /** What is held over the window, if anything. */
  | { kind: "dragging"; what: Dragged | null }
  /** The user chose a session in the tray. */
  | { kind: "show"; sessionId: string };

export type Dragged = "folder" | "files";

export type KeyOutcome = { done: true } | { done: false; problem: string };

export class RpcError extends Error {
  constructor(
    message: string,
    readonly failure: Failure | null,
  ) {
    super(message);
  }
}

/** The harness's answer to a request that failed. Errors that ACP itself raises carry other data than a `Failure`. */
export function refusal({ message, data }: { message: string; data?: unknown }): RpcError {
  const isFailure = typeof data === "object" && data !== null && "promptWithdrawn" in data;
  return new RpcError(message, isFailure ? (data as Failure) : null);
}
