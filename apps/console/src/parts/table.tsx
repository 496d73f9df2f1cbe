import { Button, Group, Paper, Stack, Table, Text, VisuallyHidden } from '@mantine/core';
import type { Listing } from '@toolgate/sdk';
import { type ReactNode, useState } from 'react';
import useSWR from 'swr';
import { Loaded } from './feedback.tsx';
import classes from './table.module.css';

export const PAGE_SIZE = 50;

/** How often what shows a present state is read again. */
export const LIVE_MS = 5000;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  width?: number | string;
  /** For a column of buttons, whose title only a screen reader needs. */
  untitled?: boolean;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rowKey: (row: Row) => string | number;
  /** Usually an `Empty`. */
  empty?: ReactNode;
}

function Rows<Row>({ label, columns, rowKey, empty, rows }: Props<Row> & { rows: Row[] }) {
  if (rows.length === 0) return empty;
  return (
    <Paper withBorder>
      <Table aria-label={label} className={classes.table} horizontalSpacing="sm">
        <Table.Thead>
          <Table.Tr>
            {columns.map(({ title, width, untitled }) => (
              <Table.Th key={title} w={width}>
                {untitled ? <VisuallyHidden>{title}</VisuallyHidden> : title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={rowKey(row)}>
              {columns.map(({ title, cell, untitled }, at) => (
                <Table.Td key={title} data-label={at === 0 || untitled ? undefined : title}>
                  <div>{cell(row)}</div>
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}

function Pager({ place, back, on }: { place: string; back?: () => void; on?: () => void }) {
  if (!back && !on) return null;
  return (
    <Group justify="flex-end" gap="xs">
      <Text size="sm" c="dimmed" component="output">
        {place}
      </Text>
      <Button variant="default" size="xs" disabled={!back} onClick={back}>
        Previous
      </Button>
      <Button variant="default" size="xs" disabled={!on} onClick={on}>
        Next
      </Button>
    </Group>
  );
}

/** Rows that are all at hand, drawn a page at a time. */
export function DataTable<Row>({ rows, ...table }: Props<Row> & { rows: Row[] }) {
  const [wanted, turnTo] = useState(0);
  const start = wanted < rows.length ? wanted : 0;
  const end = Math.min(start + PAGE_SIZE, rows.length);
  return (
    <Stack gap="xs">
      <Rows {...table} rows={rows.slice(start, end)} />
      <Pager
        place={`${start + 1} to ${end} of ${rows.length.toLocaleString('en')}`}
        back={start > 0 ? () => turnTo(start - PAGE_SIZE) : undefined}
        on={end < rows.length ? () => turnTo(end) : undefined}
      />
    </Stack>
  );
}

interface PagedProps<Row> extends Props<Row> {
  /** Names what `list` gives, filters included. When it changes, the table goes back to its first page. */
  source: unknown[];
  list: () => Pick<Listing<Row>, 'pages'>;
  /** A filter that the API lacks. Pages are read until enough rows pass it. */
  keep?: (row: Row) => boolean;
  /** For what concerns all rows in view. */
  above?: (rows: Row[]) => ReactNode;
  refreshMs?: number;
}

function Pages<Row>({ source, list, keep = () => true, above, refreshMs, ...table }: PagedProps<Row>) {
  const [cursors, setCursors] = useState<string[]>([]);
  const after = cursors.at(-1) ?? null;
  const load = async () => {
    const nodes: Row[] = [];
    for await (const { nodes: read, nextCursor } of list().pages(after, PAGE_SIZE)) {
      // A page that the filter left whole is as long as its caller wanted.
      const kept = read.filter(keep);
      if (nodes.push(...kept) >= Math.min(PAGE_SIZE, read.length || 1)) return { nodes, nextCursor };
    }
    return { nodes, nextCursor: null };
  };
  const query = useSWR([...source, after], load, { refreshInterval: refreshMs, keepPreviousData: true });
  return (
    <Loaded query={query}>
      {({ nodes, nextCursor }) => (
        <Stack gap="xs" aria-busy={query.isLoading}>
          {nodes.length > 0 && above?.(nodes)}
          <Rows {...table} rows={nodes} />
          <Pager
            place={`Page ${cursors.length + 1}`}
            back={after === null ? undefined : () => setCursors(cursors.slice(0, -1))}
            on={nextCursor === null ? undefined : () => query.isLoading || setCursors([...cursors, nextCursor])}
          />
        </Stack>
      )}
    </Loaded>
  );
}

/** A list of the API, of which only the page in view is fetched. */
export const PagedTable = <Row,>(props: PagedProps<Row>) => <Pages key={JSON.stringify(props.source)} {...props} />;
