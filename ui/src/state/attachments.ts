// What goes with a prompt besides its words, and how it is put to the harness.

import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { Attachment } from "../protocol/generated";

/** The harness reads what has a `path`, which is absolute. A pasted image has none. */
export type Attached = Attachment & ({ path: string } | { mimeType: string; data: string });

export interface Message {
  text: string;
  attachments: Attached[];
}

const WINDOWS_PATH = /^([a-z]:|\\\\)/i;

export function blocksOf({ text, attachments }: Message): ContentBlock[] {
  const attached = attachments.map((item): ContentBlock =>
    "path" in item
      ? { type: "resource_link", name: item.name, uri: fileUri(item.path) }
      : { type: "image", mimeType: item.mimeType, data: item.data },
  );
  return text ? [{ type: "text", text }, ...attached] : attached;
}

export function pathsOf(attachments: Attached[]): string[] {
  return attachments.flatMap((item) => ("path" in item ? [item.path] : []));
}

/** `path` is absolute, or relative to the project's `folder`. A folder's ends in `/`. */
export function attachedPath(folder: string, path: string): Attached {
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
