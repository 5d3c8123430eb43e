// What is being looked at. It lives in the URL fragment, so links and the back button work.

import { useEffect, useState } from "preact/hooks";

const KEYS = ["view", "metric", "thread", "state", "from", "to", "method", "line", "search", "zoom", "inverted", "mine", "colour", "sort", "depth", "table", "fit", "theme"] as const;
export type State = Record<(typeof KEYS)[number], string>;
export type Change = (changes: Partial<State>) => void;
/** In ms. The end is not part of it. */
export type Range = [number, number];

/** What is too long for a link. The browser keeps it for each step of the history, also over a reload. */
interface Kept {
  isTyping?: boolean;
  sets?: Partial<Record<string, [string, boolean][]>>;
}
const kept = (): Kept => (history.state as Kept | null) ?? {};

function read(): State {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])) as State;
}

export function useFragment(): [State, Change] {
  const [state, setState] = useState(read);
  useEffect(() => addEventListener("popstate", () => setState(read())), []);
  const change: Change = (changes) => {
    const last = read();
    const next = { ...last, ...("method" in changes && { line: "" }), ...changes };
    if (KEYS.every((key) => next[key] === last[key])) return;
    const fragment = `#${new URLSearchParams(Object.entries(next).filter(([, value]) => value !== "")).toString()}`;
    // A whole search is one step back, and not each letter.
    const isTyping = Object.keys(changes).join() === "search";
    history[isTyping && kept().isTyping ? "replaceState" : "pushState"]({ ...kept(), isTyping }, "", fragment);
    setState(next);
  };
  return [state, change];
}

/** Which rows of a view were opened or closed. */
export function useOpened(view: string): [Map<string, boolean>, (opened: Map<string, boolean>) => void] {
  const load = (): Map<string, boolean> => new Map(kept().sets?.[view]);
  const [opened, setOpened] = useState(load);
  useEffect(() => {
    const restore = (): void => setOpened(load());
    addEventListener("popstate", restore);
    return () => removeEventListener("popstate", restore);
  }, []);
  const save = (next: Map<string, boolean>): void => {
    history.replaceState({ ...kept(), sets: { ...kept().sets, [view]: [...next] } }, "");
    setOpened(next);
  };
  return [opened, save];
}

export function windowOf({ from, to }: State): Range | null {
  const range: Range = [from === "" ? -Infinity : Number(from), to === "" ? Infinity : Number(to)];
  return from + to !== "" && range[0] < range[1] ? range : null;
}
