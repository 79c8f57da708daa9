import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { HostMessage } from "../host/host";
import { Connection } from "./connection";

function connect() {
  const sent: Record<string, unknown>[] = [];
  const received: HostMessage[] = [];
  const socket = {
    bufferedAmount: 0,
    send: (text: string) => sent.push(JSON.parse(text) as Record<string, unknown>),
    close: vi.fn(),
  };
  const lost = vi.fn();
  const wire = socket as unknown as WebSocket;
  const connection = new Connection(wire, { opened: vi.fn(), received: (message) => received.push(message), lost });
  const hear = (message: object) => void wire.onmessage?.({ data: JSON.stringify(message) } as MessageEvent);
  hear({ id: 0, result: {} });
  return { connection, socket, sent, received, lost, hear };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a network that dies in silence is given up, and one that answers is not", async () => {
  const { connection, sent, lost, hear } = connect();
  const turn = connection.request("session/prompt", {});
  vi.advanceTimersByTime(29_000);
  expect(sent.at(-1)?.method).toBe("_belay/ping");
  hear({ id: sent.at(-1)?.id, result: {} });
  vi.advanceTimersByTime(29_000);
  expect(lost).not.toHaveBeenCalled();
  vi.advanceTimersByTime(60_000);
  expect(lost).toHaveBeenCalledOnce();
  await expect(turn).rejects.toThrow("was lost");
});

test("a long message on its way out is a sign of life", () => {
  const { socket, lost } = connect();
  for (socket.bufferedAmount = 10; socket.bufferedAmount > 0; socket.bufferedAmount--) vi.advanceTimersByTime(15_000);
  expect(lost).not.toHaveBeenCalled();
});

test("an approval that another client has answered goes, and cannot be answered after that", () => {
  const { connection, sent, received, hear } = connect();
  hear({ id: 7, method: "session/request_permission", params: {} });
  hear({ method: "$/cancel_request", params: { requestId: 7 } });
  connection.answer("7", "allow");
  expect(received.map(({ kind }) => kind)).toEqual(["approval", "approvalGone"]);
  expect(sent).toEqual([{ jsonrpc: "2.0", id: 7, result: { outcome: { outcome: "cancelled" } } }]);
});
