// Numbers, names and colours as the page shows them.

import type { RanAs } from "./data";

/** From the Okabe-Ito set, lightened so that dark text reads on each. */
export const RAN_AS: Record<RanAs, { label: string; colour: string }> = {
  interpreted: { label: "interpreted", colour: "#f08a4b" },
  c1: { label: "C1", colour: "#f0e442" },
  c2: { label: "C2", colour: "#56a4e0" },
  compiled: { label: "compiled", colour: "#5cc4a3" },
  inlined: { label: "inlined", colour: "#b9def6" },
  native: { label: "native", colour: "#dba3c2" },
  unknown: { label: "unknown", colour: "#c9ced6" },
};
export const ALL_RAN_AS = Object.keys(RAN_AS) as RanAs[];

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const MS_IN: Partial<Record<string, number>> = { nanoseconds: 1e-6, microseconds: 1e-3, seconds: 1e3 };

function scaled(value: number, step: number, units: string[]): string {
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log(Math.abs(value)) / Math.log(step))));
  return `${rounded.format(value / step ** power)} ${units[power]}`;
}

export const duration = (ms: number): string => scaled(ms * 1e6, 1000, ["ns", "µs", "ms", "s"]);
export const percent = (share: number): string => `${(100 * (share || 0)).toFixed(1)}%`;

export function amount(value: number, unit: string | null = null): string {
  const ms = MS_IN[unit ?? ""];
  if (ms) return duration(value * ms);
  if (unit === "bytes") return scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
  if (Math.abs(value) >= 1e9) return value.toExponential(2);
  return (Math.abs(value) >= 100 ? whole : rounded).format(value);
}

export const amountWithUnit = (value: number, unit: string | null): string =>
  amount(value, unit) + (unit === "samples" || unit === "calls" ? ` ${unit}` : "");

/** Class and method, without the package. */
export const shortName = (name: string): string => name.replace(/^(?:[a-z][a-z0-9_]*\.)+(?=[A-Z].*\.)/, "");
export const matches = (name: string, search: string): boolean => search === "" || name.toLowerCase().includes(search.toLowerCase());
