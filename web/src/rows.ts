// The rows of the three views, made on demand. Mirrors analysis/views/rows.rs, and tests compare the two.

import type { Costs } from "./costs";
import type { Code, RowKind } from "./data";
import { grouped, isFrame, isProcedure, type Scopes } from "./scopes";

export type View = "top-down" | "bottom-up" | "flat";

export interface Row {
  kind: RowKind;
  /** Gives the name. */
  scope: number;
  callLine: number;
  members: number[];
  /** Bottom-up: for each member, the ancestor that this row names. */
  cursors?: number[];
  /** The scopes of the inclusive and the exclusive value, where they are not the members. */
  sides?: [number[], number[]];
  children?: Row[];
  /** Kept, since a sort asks for them again. */
  valued?: [Costs, [number, number]];
}

export const rowOf = (kind: RowKind, members: number[]): Row => ({ kind, scope: members[0], callLine: 0, members });
const ascending = (a: number, b: number): number => a - b;

export function valuesOf(row: Row, costs: Costs): [number, number] {
  if (row.valued?.[0] === costs) return row.valued[1];
  const [all, own] = row.sides ?? [row.members, row.members];
  row.valued = [costs, [costs.scopes.sumOutermost(all, costs.inclusive), own.reduce((sum, scope) => sum + costs.exclusive[scope], 0)]];
  return row.valued[1];
}

export function nameOf(row: Row, scopes: Scopes): string {
  const code = scopes.code(row.scope);
  return row.kind === "module" ? code.module : row.kind === "file" ? code.file_name : code.name;
}

export function childrenOf(row: Row, view: View, scopes: Scopes): Row[] {
  return (row.children ??= { "top-down": topDown, "bottom-up": bottomUp, flat }[view](row, scopes));
}

/** Without making them, which for a procedure's callers takes long. */
export const hasChildren = (row: Row, view: View, scopes: Scopes): boolean =>
  view === "bottom-up" && row.kind !== "root" ? (row.cursors ?? row.members).some((scope) => scopes.callers[scope] !== 0) : childrenOf(row, view, scopes).length > 0;

function inContext(members: number[], scopes: Scopes): Row {
  const code = scopes.code(members[0]);
  return { ...rowOf(code.kind, members), callLine: code.call_line };
}

function topDown(row: Row, scopes: Scopes): Row[] {
  return scopes.children(row.scope).map((child) => inContext([child], scopes));
}

const procedures = (scopes: Scopes): number[] => scopes.where((code) => isProcedure(code.kind));

function bottomUp(row: Row, scopes: Scopes): Row[] {
  if (row.kind === "root") {
    return grouped(procedures(scopes), (scope) => scopes.code(scope).procedure).map((all) => rowOf("procedure", all));
  }
  const cursors = row.cursors ?? row.members;
  const caller = (index: number): number => scopes.callers[cursors[index]];
  const called = [...cursors.keys()].filter((index) => caller(index) !== 0);
  const site = (index: number): string => `${scopes.code(caller(index)).identity} ${scopes.code(cursors[index]).call}`;
  return grouped(called, site).map((indices) => ({
    kind: "caller",
    scope: caller(indices[0]),
    callLine: scopes.code(cursors[indices[0]]).call_line,
    members: indices.map((index) => row.members[index]),
    cursors: indices.map(caller),
  }));
}

function flat(row: Row, scopes: Scopes): Row[] {
  const by = (members: number[], key: keyof Code): number[][] => grouped(members, (scope) => scopes.code(scope)[key]);
  if (row.kind === "root") return by(procedures(scopes), "module").map((all) => container("module", all, scopes));
  if (row.kind === "module") return by(row.members, "file").map((all) => container("file", all, scopes));
  if (row.kind === "file") return by(row.members, "identity").map((all) => rowOf("procedure", all));
  const isLeaf = row.kind === "call" || (row.kind === "procedure" && scopes.code(row.scope).kind === "instruction");
  return isLeaf ? [] : statements(row, scopes);
}

function container(kind: RowKind, members: number[], scopes: Scopes): Row {
  if (!scopes.data.flat_by_statements) return rowOf(kind, members);
  const parts = members.filter((scope) => scopes.code(scope).call === 0);
  const unread = [...members];
  for (let scope = unread.pop(); scope !== undefined; scope = unread.pop()) {
    for (const child of scopes.children(scope)) {
      if (scopes.code(child).kind !== "inlined") parts.push(child);
      if (!isFrame(scopes.code(child).kind)) unread.push(child);
    }
  }
  parts.sort(ascending);
  return { ...rowOf(kind, members), sides: [parts, parts.filter((part) => scopes.code(part).kind === "line")] };
}

function statements(row: Row, scopes: Scopes): Row[] {
  const below = row.members.flatMap((member) => scopes.children(member));
  const key = (scope: number): string => {
    const code = scopes.code(scope);
    return `${row.kind === "instruction" ? 0 : code.call} ${code.kind === "instruction" ? `@${code.name}` : code.identity}`;
  };
  return grouped(below.filter((scope) => scopes.code(scope).kind !== "entry").sort(ascending), key).map((members) => {
    const statement = inContext(members, scopes);
    if (statement.kind !== "procedure" && statement.kind !== "call") return statement;
    return { ...statement, kind: "call", sides: scopes.data.flat_by_statements ? [members, []] : undefined };
  });
}
