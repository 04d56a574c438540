import type { CatalogTable } from './catalog.js';

const TABLE =
  /(insert\s+into|update|delete\s+from|from|join|using|,)\s+(?:\{database_name\}\.)?\{(?:ai|main)_schema_name\}\.(\w+)\b(?!\s*\(\s*\))/gi;

/** For each process, numbered pairs of a table that its SQL reads and the one that it writes. */
export function dependenciesOf({ name, update }: CatalogTable): Record<string, Record<number, [string, string]>> {
  const entries = Object.entries(update).map(([process, definition]) => {
    const text =
      'statement' in definition ? definition.statement.text : `${definition.load.text} ${definition.save.text}`;
    const pairs = text.split(';').flatMap((statement) => {
      const found = [...statement.matchAll(TABLE)].map(([, verb, table]) => ({
        table: table!,
        isWritten: /^(insert|update|delete)/i.test(verb!),
      }));
      const target = found.find(({ isWritten }) => isWritten)?.table ?? name;
      return found.filter(({ isWritten }) => !isWritten).map(({ table }) => `${table} ${target}`);
    });
    return [process, Object.fromEntries([...new Set(pairs)].map((pair, index) => [index + 1, pair.split(' ')]))];
  });
  return Object.fromEntries(entries) as ReturnType<typeof dependenciesOf>;
}
