// The size and scroll position of a box, for views that draw only what is in sight.

import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Viewport {
  box: RefObject<HTMLDivElement | null>;
  top: number;
  width: number;
  height: number;
  /** Scrolls so that this stretch is in sight. */
  reveal: (top: number, height: number) => void;
}

export function useViewport(): Viewport {
  const box = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState({ top: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const measure = (): void => setPlace({ top: element.scrollTop, width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure);
    measure();
    return () => observer.disconnect();
  }, []);
  const reveal = (top: number, height: number): void => {
    const element = box.current;
    if (element && (top < element.scrollTop || top + height > element.scrollTop + element.clientHeight)) {
      element.scrollTop = top - element.clientHeight / 2;
    }
  };
  return { box, ...place, reveal };
}
