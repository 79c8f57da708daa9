// The one-click rules for a project's build and test commands. The harness alone decides what they match.

import type { Host } from "../host/host";
import { call } from "../protocol/client";
import type { ApprovalPart, Permissions, Toolchain } from "../protocol/generated";

/** The toolchain that has a pattern for every part, if one has. It only chooses what to offer. */
export function coveringToolchain(toolchains: Toolchain[], parts: ApprovalPart[]): Toolchain | undefined {
  const fits = (pattern: string, command: string): boolean =>
    pattern.endsWith("*") ? `${command} `.startsWith(pattern.slice(0, -1)) : pattern === command;
  const covers = ({ patterns }: Toolchain, { capability, rule, resource }: ApprovalPart): boolean =>
    capability === "shell" && !rule && patterns.some((pattern) => fits(pattern, resource));
  return toolchains.find((toolchain) => parts.length > 0 && parts.every((part) => covers(toolchain, part)));
}

export function allowToolchain(host: Host, sessionId: string, { patterns }: Toolchain): Promise<Permissions> {
  const rules = { sessionId, scope: "workspace", effect: "allow", capability: "shell", patterns } as const;
  return call(host, "_belay/permissions/add", rules);
}
