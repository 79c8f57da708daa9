// What goes with a prompt besides its words, and how it is put to the harness.

import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { Attachment, Enclosure, Written } from "../protocol/generated";

/** The harness reads what has a `path`, which is absolute. What was pasted has none. */
export type Attached = Attachment & ({ path: string } | { text: string } | { mimeType: string; data: string });

export interface Message {
  text: string;
  attachments: Attached[];
}

const WINDOWS_PATH = /^([a-z]:|\\\\)/i;

export function blocksOf({ text, attachments }: Message): ContentBlock[] {
  const attached = attachments.map((item): ContentBlock => {
    if ("path" in item) return { type: "resource_link", name: item.name, uri: fileUri(item.path) };
    if ("data" in item) return { type: "image", mimeType: item.mimeType, data: item.data };
    return { type: "resource", resource: { uri: `pasted:${encodeURIComponent(item.name)}`, text: item.text } };
  });
  return text ? [{ type: "text", text }, ...attached] : attached;
}

export function enclosureOf(item: Attached): Enclosure {
  if ("path" in item) return { kind: "path", path: item.path };
  if ("data" in item) return { kind: "image", mimeType: item.mimeType, data: item.data };
  return { kind: "text", name: item.name, text: item.text };
}

/** A message that the harness has given back. */
export function messageFrom(folder: string, { text, attachments }: Written): Message {
  const attached = (item: Enclosure): Attached => {
    if (item.kind === "path") return attachedPath(folder, item.path);
    return item.kind === "text" ? { ...item, kind: "file" } : { ...item, name: "Pasted image" };
  };
  return { text, attachments: attachments.map(attached) };
}

/** Whether the harness would run this as the user's own command. */
export function isOwnCommand(text: string): boolean {
  return /^!(?!\[)/.test(text);
}

/** `path` is absolute, or relative to the project's `folder`. A folder's ends in `/`. */
export function attachedPath(folder: string, path: string): Attachment & { path: string } {
  const separator = WINDOWS_PATH.test(folder) ? "\\" : "/";
  const root = folder.endsWith(separator) ? folder : folder + separator;
  const absolute = path.startsWith("/") || (separator === "\\" && WINDOWS_PATH.test(path));
  const whole = (absolute ? path : root + path).replaceAll("/", separator);
  const name = whole.startsWith(root) ? whole.slice(root.length).replaceAll(separator, "/") : whole;
  const kind = whole.endsWith(separator) ? "folder" : /\.(bmp|gif|jpe?g|png|webp)$/i.test(whole) ? "image" : "file";
  return { name, kind, path: whole };
}

function fileUri(path: string): string {
  const onWindows = WINDOWS_PATH.test(path);
  const names = path.split(onWindows ? "\\" : "/");
  const encoded = names.map((name) => encodeURIComponent(name).replaceAll("%3A", ":")).join("/");
  // A network share's server is the address's host.
  return onWindows && names[0] === "" ? `file:${encoded}` : `file://${onWindows ? "/" : ""}${encoded}`;
}
