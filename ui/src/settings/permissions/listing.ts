// Which rules are on show, and in what order.

import type { Rule } from "../../protocol/generated";
import { BUILT_IN, capabilityName, SCOPE_NAMES, scopeName } from "../../text/rules";

const ORDER = [...SCOPE_NAMES.keys()];

/** The rules that hold every word of `search`. A search also finds the built-in ones that are folded away. */
export function listed(rules: Rule[], search: string, builtIn: boolean): Rule[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = (rule: Rule): boolean => {
    if (words.length === 0) return builtIn || rule.scope !== BUILT_IN;
    const { effect, capability, match, exclude, source } = rule;
    const names = [capabilityName(capability), scopeName(rule)];
    const text = [effect, capability, ...match, ...exclude, source, ...names].join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  // A preset's many rules come after those that were written one by one.
  const rank = (rule: Rule): number => ORDER.indexOf(rule.scope) + (rule.revocable ? 0 : ORDER.length);
  return rules.filter(wanted).sort((a, b) => rank(a) - rank(b));
}
