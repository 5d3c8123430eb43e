// The frames of the flame graph, made on demand. Calls of one method from one frame are merged.

import type { Costs } from "./costs";
import type { Code, RanAs } from "./data";
import { canCall, grouped } from "./scopes";

/** A scope and the cost that it brings to a frame. */
type Part = [number, number];

export interface Frame {
  code: Code;
  ranAs: RanAs;
  cost: number;
  parts: Part[];
  parent?: Frame;
  children?: Frame[];
}

export interface Box {
  frame: Frame;
  depth: number;
  left: number;
  width: number;
}

const LEAST_WIDTH = 0.6;

export function rootFrame({ scopes, total }: Costs): Frame {
  return { code: scopes.code(0), ranAs: "unknown", cost: total, parts: [[0, total]] };
}

function partsBelow(frame: Frame, { scopes, inclusive }: Costs, inverted: boolean): Part[] {
  if (!inverted) return frame.parts.flatMap(([scope]) => scopes.callees(scope).map((callee): Part => [callee, inclusive[callee]]));
  if (frame.parent) return frame.parts.map(([scope, cost]): Part => [scopes.callers[scope], cost]);
  const own = inclusive.slice();
  const calls = scopes.where((code) => canCall(code.kind)).slice(1);
  for (const scope of calls) own[scopes.callers[scope]] -= inclusive[scope];
  return calls.map((scope) => [scope, own[scope]]);
}

export function framesBelow(frame: Frame, costs: Costs, inverted: boolean): Frame[] {
  if (frame.children) return frame.children;
  const parts = partsBelow(frame, costs, inverted).filter(([scope, cost]) => scope !== 0 && cost > 0);
  const merge = (group: Part[]): Frame => {
    const byRanAs = new Map<RanAs, number>();
    for (const [scope, cost] of group) byRanAs.set(costs.scopes.ranAs(scope), (byRanAs.get(costs.scopes.ranAs(scope)) ?? 0) + cost);
    const [ranAs] = [...byRanAs].reduce((most, next) => (next[1] > most[1] ? next : most));
    const cost = group.reduce((sum, part) => sum + part[1], 0);
    return { code: costs.scopes.code(group[0][0]), ranAs, cost, parts: group, parent: frame };
  };
  frame.children = grouped(parts, ([scope]) => costs.scopes.code(scope).procedure).map(merge);
  return frame.children.sort((a, b) => b.cost - a.cost);
}

export function pathTo(frame: Frame): string {
  const keys = [];
  for (let step = frame; step.parent; step = step.parent) keys.push(step.code.procedure);
  return keys.reverse().join(".");
}

/** Follows a path as far as it has cost. */
export function frameAt(path: string, root: Frame, costs: Costs, inverted: boolean): Frame {
  let frame = root;
  for (const key of path.split(".")) {
    const next = framesBelow(frame, costs, inverted).find((child) => String(child.code.procedure) === key);
    if (!next) break;
    frame = next;
  }
  return frame;
}

/** The zoomed frame and its ancestors take the whole width. */
export function layout(zoomed: Frame, width: number, costs: Costs, inverted: boolean): Box[] {
  const above = [];
  for (let frame: Frame | undefined = zoomed; frame; frame = frame.parent) above.push(frame);
  const boxes = above.reverse().map((frame, depth) => ({ frame, depth, left: 0, width }));
  for (let index = boxes.length - 1; index < boxes.length; index++) {
    let { left } = boxes[index];
    for (const frame of framesBelow(boxes[index].frame, costs, inverted)) {
      const own = (frame.cost / zoomed.cost) * width;
      if (own < LEAST_WIDTH) break;
      boxes.push({ frame, depth: boxes[index].depth + 1, left, width: own });
      left += own;
    }
  }
  return boxes;
}
