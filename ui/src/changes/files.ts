// Sums over changed files.

import type { ChangedFile, LineCounts } from "../protocol/generated";

export function totalLines(files: ChangedFile[]): LineCounts {
  const total = { added: 0, removed: 0 };
  for (const { lines } of files) {
    total.added += lines?.added ?? 0;
    total.removed += lines?.removed ?? 0;
  }
  return total;
}
