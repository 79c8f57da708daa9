import { expect, test } from "vitest";
import { pastedImages } from "./paste";

test("an image over 32 MB is refused before it is read", async () => {
  const files = [new File([new Uint8Array((32 << 20) + 1)], "a.png", { type: "image/png" })];
  const pasted = { getData: () => "", files } as unknown as DataTransfer;
  await expect(pastedImages(pasted)).rejects.toThrow("32 MB");
});
