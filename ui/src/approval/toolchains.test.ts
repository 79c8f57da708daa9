import { expect, test } from "vitest";
import type { ApprovalPart } from "../protocol/generated";
import { coveringToolchain } from "./toolchains";

const part = (resource: string): ApprovalPart => ({
  span: null,
  capability: "shell",
  resource,
  rule: null,
  guarded: false,
  patterns: [],
});

test.each([
  [["cargo test"], true],
  [["cargo test -p x", "cargo fmt"], true],
  [["cargo testify"], false],
  [["cargo test", "rm x"], false],
  [[], false],
])("a toolchain is offered for %j: %s", (commands, offered) => {
  const toolchains = [{ name: "Rust", patterns: ["cargo test *", "cargo fmt"] }];
  const parts = commands.map((command) => part(command));
  expect(coveringToolchain(toolchains, parts) !== undefined).toBe(offered);
});
