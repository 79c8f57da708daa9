// Numbers, times and paths in words.

import { MINUTE, SECOND } from "../styles/timings";

const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Without `Intl`, whose first use costs milliseconds of the start. */
export function grouped(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function count(value: number, noun: string): string {
  return `${grouped(value)} ${noun}${value === 1 ? "" : "s"}`;
}

function tenths(value: number): number {
  return Math.round(value * 10) / 10;
}

export function tokens(value: number): string {
  if (value < 1000) return String(value);
  return value < 999_950 ? `${tenths(value / 1000)}k` : `${tenths(value / 1e6)}M`;
}

export function percent(part: number, whole: number): string {
  return `${Math.floor((100 * part) / Math.max(whole, 1))}%`;
}

export function dollars(value: number): string {
  return value > 0 && value < 0.005 ? "< $0.01" : `$${value.toFixed(2)}`;
}

export const GIGABYTE = 2 ** 30;

export function bytes(value: number): string {
  if (value >= GIGABYTE) return `${tenths(value / GIGABYTE)} GB`;
  return value >= 2 ** 20 ? `${tenths(value / 2 ** 20)} MB` : `${Math.ceil(value / 2 ** 10)} kB`;
}

export function duration(ms: number): string {
  if (ms < SECOND) return `${ms} ms`;
  if (ms < MINUTE) return `${tenths(ms / SECOND)} s`;
  return `${Math.floor(ms / MINUTE)} min ${Math.floor((ms % MINUTE) / SECOND)} s`;
}

/** As in "Dec 28". */
function day(at: number): string {
  return new Date(at).toDateString().slice(4, 10).replace(" 0", " ");
}

export function clock(at: number, now: number): string {
  const date = new Date(at);
  const time = date.toTimeString().slice(0, 5);
  return date.toDateString() === new Date(now).toDateString() ? time : `${day(at)}, ${time}`;
}

export function age(at: number, now: number): string {
  const passed = now - at;
  if (passed < MINUTE) return "now";
  if (passed < HOUR) return `${Math.floor(passed / MINUTE)} min`;
  if (passed < DAY) return `${Math.floor(passed / HOUR)} h`;
  return passed < 6 * DAY ? new Date(at).toDateString().slice(0, 3) : day(at);
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
