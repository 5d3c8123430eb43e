// Means, extremes and ratios. They do not add up over calls, so they come as finished tables.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FinishedTable } from "./data";
import { amount } from "./format";

export function Statistics({ tables }: { tables: FinishedTable[] }): JSX.Element {
  const [table, setTable] = useState(tables[0]);
  return (
    <>
      <div class="tools">
        {tables.map((other) => <button aria-pressed={other === table} onClick={() => setTable(other)}>{other.view}</button>)}
        <span class="dim">The costliest rows, over all threads</span>
      </div>
      <div class="scroller">
        <table>
          <tr><th>Name</th>{table.columns.map(({ name }) => <th>{name}</th>)}</tr>
          {table.rows.map(({ name, depth, values }) => (
            <tr>
              <td class="name" title={name} style={{ paddingLeft: `${8 + Math.min(depth, 20) * 10}px` }}>{name}</td>
              {values.map((value, column) => <td>{value ? amount(value, table.columns[column].unit) : ""}</td>)}
            </tr>
          ))}
        </table>
      </div>
    </>
  );
}
