// JSON-RPC over one WebSocket, from its opening to its loss. It notices a network that has died in silence.

import { type HostMessage, RpcError, refusal } from "../host/host";

/** How long it may be quiet before the harness is asked for a sign of life, and how long that may take. */
const QUIET = 15_000;

interface Incoming {
  id?: number | string | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string; data?: unknown };
}

interface Listener {
  opened(): void;
  received(message: HostMessage): void;
  /** Called once, and nothing follows. */
  lost(): void;
}

export class Connection {
  readonly #waiting = new Map<unknown, { resolve: (result: unknown) => void; reject: (error: RpcError) => void }>();
  /** The harness's request ids, by the approval's. */
  readonly #approvals = new Map<string, Incoming["id"]>();
  #lastId = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly socket: WebSocket,
    private readonly listener: Listener,
  ) {
    socket.onopen = () => listener.opened();
    socket.onmessage = (event: MessageEvent<string>) => this.#receive(JSON.parse(event.data) as Incoming);
    socket.onclose = (event) => this.#lose(event.reason);
    this.#after(QUIET, () => this.#lose(""));
  }

  request(method: string, params: unknown): Promise<unknown> {
    const id = ++this.#lastId;
    this.#send({ id, method, params: params ?? {} });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  notify(method: string, params: unknown): void {
    this.#send({ method, params: params ?? {} });
  }

  answer(approvalId: string, result: unknown): void {
    const id = this.#approvals.get(approvalId);
    if (!this.#approvals.delete(approvalId)) return;
    this.#send({ id, result });
    this.listener.received({ kind: "approvalGone", id: approvalId });
  }

  /** Gives the connection up unless something comes in time, or a long message is still on its way out. */
  probe(patience = QUIET): void {
    const unsent = this.socket.bufferedAmount;
    this.request("_belay/ping", {}).catch(() => undefined);
    this.#after(patience, () => (this.socket.bufferedAmount < unsent ? this.probe() : this.#lose("")));
  }

  #receive({ id, method, params, result, error }: Incoming): void {
    this.#after(QUIET, () => this.probe());
    if (method === undefined) {
      const request = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) request?.reject(refusal(error));
      else request?.resolve(result);
    } else if (method === "session/request_permission") {
      this.#approvals.set(String(id), id);
      this.listener.received({ kind: "approval", id: String(id), params });
    } else if (id !== undefined) {
      this.#send({ id, error: { code: -32601, message: "Method not found" } });
    } else if (method === "$/cancel_request") {
      const { requestId } = params as { requestId: number | string };
      this.answer(String(requestId), { outcome: { outcome: "cancelled" } });
    } else {
      this.listener.received({ kind: "notification", method, params });
    }
  }

  #send(message: object): void {
    this.socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  #after(delay: number, act: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, delay);
  }

  #lose(reason: string): void {
    clearTimeout(this.#timer);
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.listener.lost();
    const error = new RpcError(`The connection to Belay was lost. ${reason}`.trim(), null);
    for (const request of this.#waiting.values()) request.reject(error);
  }
}
