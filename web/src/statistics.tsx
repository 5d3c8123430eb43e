// Means, extremes and ratios. They do not add up over calls, so they come as finished tables.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Tree } from "./data";
import { amount } from "./format";

export function Statistics({ tables }: { tables: Tree[] }): JSX.Element {
  const [table, setTable] = useState(tables[0]);
  const columns = [...table.columns.keys()].filter((column) => table.rows.some(({ values }) => values[column]));
  return (
    <>
      <div class="tools">
        {tables.map((other) => <button aria-pressed={other === table} onClick={() => setTable(other)}>{other.view}</button>)}
        <span class="dim">The costliest rows, over all threads</span>
      </div>
      <div class="scroller">
        <table>
          <tr><th>Name</th>{columns.map((column) => <th>{table.columns[column].name}</th>)}</tr>
          {table.rows.map(({ name, depth, values }) => (
            <tr>
              <td class="name" title={name} style={{ paddingLeft: `${8 + Math.min(depth, 20) * 10}px` }}>{name}</td>
              {columns.map((column) => <td>{values[column] ? amount(values[column], table.columns[column].unit) : ""}</td>)}
            </tr>
          ))}
        </table>
      </div>
    </>
  );
}
