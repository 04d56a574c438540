import { counted } from '@lakegate/errors';
import { Alert, List as Bullets, Table, Text } from '@mantine/core';
import { CircleAlert, Info } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Ingestion, Report, TableReport } from '../api/client.js';
import { inConsoleWords } from '../parts/console-words.js';
import { Section } from '../parts/page.js';

/** Errors, bad rows and notices. What stands beside its row is not said twice. */
export function Findings({ ingestion, report }: { ingestion: Ingestion; report?: Report | null }): ReactNode {
  const tables = report?.tables.filter(({ exampleRows }) => exampleRows.length > 0) ?? [];
  const beside = new Set(
    tables.flatMap((table) => table.exampleRows.flatMap((row) => problemsIn(row, table).map(({ message }) => message))),
  );
  const errors = ingestion.errors.filter(({ message }) => !beside.has(message));
  const offersRetype =
    !ingestion.options.dryRun &&
    ingestion.tables.length > 0 &&
    ingestion.notices.some(({ message }) => inConsoleWords(message) !== message);
  const title = ingestion.options.dryRun
    ? 'This cannot be committed yet'
    : ingestion.status === 'rejected'
      ? 'Rejected: nothing was archived, and no table has changed'
      : 'Failed: the files are archived, and no table has changed';
  return (
    <>
      {ingestion.errors.length > 0 && (
        <Alert color="red" icon={<CircleAlert />} title={title}>
          {errors.length > 0 ? <Messages of={errors} /> : 'The bad rows are below, each with its fix.'}
        </Alert>
      )}
      {tables.map((table) => (
        <BadRows key={table.name} table={table} />
      ))}
      {ingestion.notices.length > 0 && (
        <Alert icon={<Info />} title="Notices" role="note">
          <Messages of={ingestion.notices} />
        </Alert>
      )}
      {offersRetype && (
        <Text size="sm" role="note">
          For rows that are already loaded, a trustee finds “Retype” on the table’s page in the catalog.
        </Text>
      )}
    </>
  );
}

function Messages({ of }: { of: { message: string }[] }): ReactNode {
  if (of.length === 1) return <Text size="sm">{inConsoleWords(of[0]!.message)}</Text>;
  return (
    <Bullets size="sm">
      {of.map(({ message }, index) => (
        <Bullets.Item key={index}>{inConsoleWords(message)}</Bullets.Item>
      ))}
    </Bullets>
  );
}

function problemsIn(row: TableReport['exampleRows'][number], { examples }: TableReport): TableReport['examples'] {
  return examples.filter(({ file, line }) => file === row.file && line === row.line);
}

function BadRows({ table }: { table: TableReport }): ReactNode {
  const { name, exampleRows, badRows } = table;
  const columns = [...new Set(exampleRows.flatMap(({ cells }) => cells.map(({ column }) => column)))];
  const share = exampleRows.length < badRows ? `The first ${exampleRows.length} of ` : '';
  return (
    <Section title={`${share}${counted(badRows, 'bad row')} for ${name}`}>
      <div
        className="panel"
        role="group"
        aria-label={`Bad rows for ${name}`}
        tabIndex={0}
        style={{ maxHeight: '60vh' }}
      >
        <Table stickyHeader withRowBorders={false} style={{ whiteSpace: 'pre' }}>
          <Table.Thead>
            <Table.Tr>
              {['Line', ...columns].map((column, index) => (
                <Table.Th key={index}>{column}</Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {exampleRows.map((row, index) => {
              const problems = problemsIn(row, table);
              const values = new Map(row.cells.map(({ column, value }) => [column, value]));
              return (
                <Fragment key={index}>
                  <Table.Tr style={{ borderTop: '1px solid var(--mantine-color-default-border)' }}>
                    <Table.Th scope="row">{row.line}</Table.Th>
                    {row.raw !== undefined ? (
                      <Table.Td colSpan={Math.max(columns.length, 1)} className="bad-cell">
                        {row.raw}
                      </Table.Td>
                    ) : (
                      columns.map((column) => (
                        <Table.Td
                          key={column}
                          className={problems.some((problem) => problem.column === column) ? 'bad-cell' : undefined}
                        >
                          {values.get(column)}
                        </Table.Td>
                      ))
                    )}
                  </Table.Tr>
                  <Table.Tr>
                    <Table.Td colSpan={columns.length + 2} pt={2}>
                      {problems.map(({ message }) => (
                        <Text
                          key={message}
                          size="sm"
                          c="dimmed"
                          maw="min(80vw, 1000px)"
                          style={{ whiteSpace: 'normal' }}
                        >
                          {inConsoleWords(message)}
                        </Text>
                      ))}
                    </Table.Td>
                  </Table.Tr>
                </Fragment>
              );
            })}
          </Table.Tbody>
        </Table>
      </div>
    </Section>
  );
}
