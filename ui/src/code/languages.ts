// The languages that are coloured, and the names that they go by.

export const GRAMMARS = {
  bash: () => import("highlight.js/lib/languages/bash"),
  c: () => import("highlight.js/lib/languages/c"),
  cpp: () => import("highlight.js/lib/languages/cpp"),
  csharp: () => import("highlight.js/lib/languages/csharp"),
  css: () => import("highlight.js/lib/languages/css"),
  dart: () => import("highlight.js/lib/languages/dart"),
  diff: () => import("highlight.js/lib/languages/diff"),
  dockerfile: () => import("highlight.js/lib/languages/dockerfile"),
  elixir: () => import("highlight.js/lib/languages/elixir"),
  go: () => import("highlight.js/lib/languages/go"),
  haskell: () => import("highlight.js/lib/languages/haskell"),
  ini: () => import("highlight.js/lib/languages/ini"),
  java: () => import("highlight.js/lib/languages/java"),
  javascript: () => import("highlight.js/lib/languages/javascript"),
  json: () => import("highlight.js/lib/languages/json"),
  kotlin: () => import("highlight.js/lib/languages/kotlin"),
  lua: () => import("highlight.js/lib/languages/lua"),
  makefile: () => import("highlight.js/lib/languages/makefile"),
  markdown: () => import("highlight.js/lib/languages/markdown"),
  php: () => import("highlight.js/lib/languages/php"),
  powershell: () => import("highlight.js/lib/languages/powershell"),
  python: () => import("highlight.js/lib/languages/python"),
  ruby: () => import("highlight.js/lib/languages/ruby"),
  rust: () => import("highlight.js/lib/languages/rust"),
  scala: () => import("highlight.js/lib/languages/scala"),
  scss: () => import("highlight.js/lib/languages/scss"),
  sql: () => import("highlight.js/lib/languages/sql"),
  swift: () => import("highlight.js/lib/languages/swift"),
  typescript: () => import("highlight.js/lib/languages/typescript"),
  xml: () => import("highlight.js/lib/languages/xml"),
  yaml: () => import("highlight.js/lib/languages/yaml"),
};

type Language = keyof typeof GRAMMARS;

const ALIASES: Partial<Record<Language, string[]>> = {
  bash: ["sh", "zsh", "shell", "console"],
  c: ["h"],
  cpp: ["cc", "cxx", "hpp", "hh", "c++"],
  csharp: ["cs"],
  diff: ["patch"],
  elixir: ["ex", "exs"],
  go: ["golang"],
  haskell: ["hs"],
  ini: ["toml", "cfg", "env"],
  javascript: ["js", "jsx", "mjs", "cjs"],
  json: ["jsonc", "jsonl"],
  kotlin: ["kt", "kts"],
  makefile: ["mk", "make"],
  markdown: ["md"],
  powershell: ["ps1", "pwsh"],
  python: ["py", "pyi"],
  ruby: ["rb"],
  rust: ["rs"],
  typescript: ["ts", "tsx", "mts", "cts"],
  xml: ["html", "svg", "svelte", "vue"],
  yaml: ["yml"],
};

/** `hint` is a path or a fence's language. */
export function languageOf(hint: string): Language | undefined {
  const name =
    hint
      .toLowerCase()
      .split(/[./\\]/)
      .at(-1) ?? "";
  return (Object.keys(GRAMMARS) as Language[]).find(
    (language) => language === name || ALIASES[language]?.includes(name),
  );
}
