// Outlines on a 16 by 16 grid.

export const ICONS = {
  alert: "M8 2.2 14.3 13.3H1.7ZM8 6.5v3M8 11.4v.1",
  branch: "M5 2.5v11M11.5 2.5v2a3.5 3.5 0 0 1-3.5 3.5 3 3 0 0 0-3 3",
  check: "m3 8.5 3.2 3.2L13 4.5",
  chevron: "m6 3.5 4.5 4.5L6 12.5",
  close: "m4 4 8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8ZM10.5 3.5v-1h-8v8h1",
  down: "M8 3v10M3.5 8.5 8 13l4.5-4.5",
  file: "M3.5 2h5.5l3.5 3.5V14h-9ZM9 2v3.5h3.5",
  folder: "M2 3.5h4.2L7.7 5H14v8H2Z",
  info: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM8 7.5V11M8 5.2v.1",
  model: "M4 4h8v8H4ZM6.5 2v2M9.5 2v2M6.5 12v2M9.5 12v2M2 6.5h2M2 9.5h2M12 6.5h2M12 9.5h2",
  panel: "M2 3h12v10H2ZM10 3v10",
  pencil: "m2.5 13.5.7-3.2 7.6-7.6 2.5 2.5-7.6 7.6Z",
  play: "M4.5 2.8v10.4L13 8Z",
  plus: "M8 3v10M3 8h10",
  redo: "m10.5 3 3 3-3 3M13.5 6H6.2a3.6 3.6 0 0 0 0 7.2H9",
  restore: "M2.5 2.5V6H6M2.8 6A5.5 5.5 0 1 1 2.7 9.6",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0ZM10.3 10.3l3.2 3.2",
  settings: "M2 5h12M2 11h12M10.5 3v4M5.5 9v4",
  shield: "M8 2 13 3.8V8c0 2.8-2 4.9-5 6-3-1.1-5-3.2-5-6V3.8Z",
  stop: "M4 4h8v8H4Z",
  terminal: "m3 4.5 3.5 3.5L3 11.5M8.5 12H13",
  thought: "M6 14h4M6 11.5C6 10 3.8 9 3.8 6.2a4.2 4.2 0 0 1 8.4 0C12.2 9 10 10 10 11.5Z",
  tool: "M8 2l5.2 3v6L8 14l-5.2-3V5ZM8 8v.1",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  undo: "m5.5 3-3 3 3 3M2.5 6h7.3a3.6 3.6 0 0 1 0 7.2H7",
  up: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
};

export type IconName = keyof typeof ICONS;
