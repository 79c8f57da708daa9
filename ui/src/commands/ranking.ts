// Picks the names that hold every typed word.

/** Names that start with the query come first, then those with a word that does. Equals keep their order. */
export function ranked<T>(items: T[], query: string, nameOf: (item: T) => string): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const start = words.join(" ");
  return items
    .map((item) => ({ item, name: nameOf(item).toLowerCase() }))
    .filter(({ name }) => words.every((word) => name.includes(word)))
    .map(({ item, name }) => ({ item, rank: name.startsWith(start) ? 0 : name.includes(` ${start}`) ? 1 : 2 }))
    .sort((one, other) => one.rank - other.rank)
    .map(({ item }) => item);
}
