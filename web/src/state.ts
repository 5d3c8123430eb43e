// What is being looked at. It lives in the URL fragment, so links and the back button work.

import { useEffect, useState } from "preact/hooks";

const KEYS = ["view", "metric", "thread", "from", "to", "method", "search", "zoom", "inverted", "sort", "depth", "theme"] as const;
export type State = Record<(typeof KEYS)[number], string>;
export type Change = (changes: Partial<State>) => void;

function read(): State {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])) as State;
}

export function useFragment(): [State, Change] {
  const [state, setState] = useState(read);
  useEffect(() => {
    addEventListener("hashchange", () => setState(read()));
  }, []);
  const change: Change = (changes) => {
    const next = { ...read(), ...changes };
    const fragment = `#${new URLSearchParams(Object.entries(next).filter(([, value]) => value !== "")).toString()}`;
    // Each typed letter would otherwise be a step back.
    history["search" in changes ? "replaceState" : "pushState"](null, "", fragment);
    setState(next);
  };
  return [state, change];
}

export function windowOf({ from, to }: State): [number, number] | null {
  return from !== "" && Number(from) < Number(to) ? [Number(from), Number(to)] : null;
}
