// Puts types on what crosses the host. Nothing else in the window casts a message.

import type * as acp from "@agentclientprotocol/sdk";
import { RpcError, type Host } from "../host/host";
import type { Failure, LibraryChange, Methods, Page, SessionEvent } from "./generated";

interface Requests extends Methods {
  "session/new": { params: acp.NewSessionRequest; result: acp.NewSessionResponse };
  "session/load": { params: acp.LoadSessionRequest; result: acp.LoadSessionResponse };
  "session/list": { params: acp.ListSessionsRequest; result: acp.ListSessionsResponse };
  "session/delete": { params: acp.DeleteSessionRequest; result: unknown };
  "session/set_config_option": {
    params: acp.SetSessionConfigOptionRequest;
    result: acp.SetSessionConfigOptionResponse;
  };
  "session/prompt": { params: acp.PromptRequest; result: acp.PromptResponse };
}

export function call<M extends keyof Requests>(
  host: Host,
  method: M,
  params: Requests[M]["params"],
): Promise<Requests[M]["result"]> {
  return host.request(method, params);
}

/** Something that happened in a session. */
export type News = acp.SessionUpdate | SessionEvent["event"];

export function readNews(method: string, params: unknown): { sessionId: string; news: News } | null {
  if (method === "session/update") {
    const { sessionId, update } = params as acp.SessionNotification;
    return { sessionId, news: update };
  }
  if (method === "_belay/session/event") {
    const { sessionId, event } = params as SessionEvent;
    return { sessionId, news: event };
  }
  return null;
}

export function readLibraryChange(method: string, params: unknown): LibraryChange | null {
  return method === "_belay/library/changed" ? (params as LibraryChange) : null;
}

export function newsOf(page: Page): News[] {
  return page.news as News[];
}

export interface Approval extends acp.RequestPermissionRequest {
  id: string;
}

export function readApproval(id: string, params: unknown): Approval {
  return { ...(params as acp.RequestPermissionRequest), id };
}

/** `_meta.belay` of a message, whose type the protocol's comments give. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller names the type
export function metaOf<T>(message: { _meta?: Record<string, unknown> | null }): T | undefined {
  return message._meta?.belay as T | undefined;
}

export function failureOf(error: unknown): Failure | null {
  return error instanceof RpcError ? error.failure : null;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
