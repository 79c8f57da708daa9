// A session's config options, as its menus need them.

import type { SessionConfigOption } from "@agentclientprotocol/sdk";

export interface Choice {
  value: string;
  name: string;
  description?: string | null;
}

export interface Option {
  name: string;
  current: string;
  choices: Choice[];
}

export type OptionId = "mode" | "agent" | "model" | "effort";
export type Options = Partial<Record<OptionId, Option>>;

export function readOptions(offered: SessionConfigOption[]): Options {
  const entries = offered.flatMap((option): [string, Option][] => {
    if (option.type !== "select") return [];
    const choices = option.options.flatMap((entry) => ("group" in entry ? entry.options : [entry]));
    return [[option.id, { name: option.name, current: option.currentValue, choices }]];
  });
  return Object.fromEntries(entries);
}
