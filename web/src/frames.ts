// The frames of the flame graph, made on demand. Calls of one method from one frame are merged.

import type { Costs } from "./costs";
import type { Code } from "./data";
import { canCall, grouped, isUsers } from "./scopes";

/** A scope, the cost that it brings to a frame, and the scope whose cost that is. */
export type Part = [number, number, number];

export interface Frame {
  code: Code;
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

export interface Shape {
  costs: Costs;
  inverted: boolean;
  /** Others' code is folded into the user's frame that called it. */
  onlyUsers: boolean;
}

const LEAST_WIDTH = 0.6;

export function rootFrame({ scopes, total }: Costs): Frame {
  return { code: scopes.code(0), cost: total, parts: [[0, total, 0]] };
}

function partsBelow(frame: Frame, { costs: { scopes, inclusive }, inverted, onlyUsers }: Shape): Part[] {
  const counts = onlyUsers ? isUsers : (code: Code): boolean => canCall(code.kind);
  const caller = (scope: number): number => (onlyUsers ? scopes.usersFrames[scopes.parents[scope]] : scopes.callers[scope]);
  if (!inverted) return frame.parts.flatMap(([scope]) => scopes.callees(scope, counts).map((callee): Part => [callee, inclusive[callee], callee]));
  if (frame.parent) return frame.parts.map(([scope, cost, leaf]): Part => [caller(scope), cost, leaf]);
  const own = inclusive.slice();
  const calls = scopes.where(counts).filter(Boolean);
  for (const scope of calls) own[caller(scope)] -= inclusive[scope];
  return calls.map((scope) => [scope, own[scope], scope]);
}

export function framesBelow(frame: Frame, shape: Shape): Frame[] {
  if (frame.children) return frame.children;
  const { scopes } = shape.costs;
  const parts = partsBelow(frame, shape).filter(([scope, cost]) => scope !== 0 && cost > 0);
  const merge = (group: Part[]): Frame => ({ code: scopes.code(group[0][0]), cost: group.reduce((sum, part) => sum + part[1], 0), parts: group, parent: frame });
  frame.children = grouped(parts, ([scope]) => scopes.code(scope).procedure).map(merge);
  return frame.children.sort((a, b) => b.cost - a.cost);
}

export function pathTo(frame: Frame): string {
  const keys = [];
  for (let step = frame; step.parent; step = step.parent) keys.push(step.code.procedure);
  return keys.reverse().join(".");
}

/** Follows a path as far as it has cost. */
export function frameAt(path: string, root: Frame, shape: Shape): Frame {
  let frame = root;
  for (const key of path.split(".")) {
    const next = framesBelow(frame, shape).find((child) => String(child.code.procedure) === key);
    if (!next) break;
    frame = next;
  }
  return frame;
}

/** The zoomed frame and its ancestors take the whole width. */
export function layout(zoomed: Frame, width: number, shape: Shape): Box[] {
  const above = [];
  for (let frame: Frame | undefined = zoomed; frame; frame = frame.parent) above.push(frame);
  const boxes = above.reverse().map((frame, depth) => ({ frame, depth, left: 0, width }));
  for (let index = boxes.length - 1; index < boxes.length; index++) {
    let { left } = boxes[index];
    for (const frame of framesBelow(boxes[index].frame, shape)) {
      const own = (frame.cost / zoomed.cost) * width;
      if (own < LEAST_WIDTH) break;
      boxes.push({ frame, depth: boxes[index].depth + 1, left, width: own });
      left += own;
    }
  }
  return boxes;
}
