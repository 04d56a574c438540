import { LOAD_MODES, MERGE_MODES } from '@lakegate/events/modes';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { action, command, matching } from './command-kit.js';
import { describe } from './commands/describe.js';
import { history, rollback, undo } from './commands/history.js';
import { compact, ingest, reprocess, type IngestOptions } from './commands/ingest.js';
import { EXPORT_MODES, exportTable } from './commands/export.js';
import { query } from './commands/query.js';
import { addFilter, search } from './commands/search.js';
import { serve } from './commands/serve.js';
import { space } from './commands/space.js';
import { lineage, tables } from './commands/tables.js';
import { withheld } from './commands/withheld.js';
import { withClient, type CommonOptions } from './connect.js';

function withLayoutOptions(write: Command): Command {
  return write
    .option('--partition-by <a,month(b)>', 'columns, alone or inside year(), month() or day(); or none', (list) =>
      list === 'none' ? [] : list.split(','),
    )
    .addOption(
      new Option('--merge-mode <mode>', 'how changed rows are stored (default: merge-on-read)').choices(MERGE_MODES),
    );
}

function withPlaceOptions(transfer: Command): Command {
  const addOption = (pair: string, options: Record<string, string>): Record<string, string> => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw new InvalidArgumentError('Write NAME=VALUE.');
    return { ...options, [name]: value! };
  };
  return transfer
    .option('--format <format>', 'the kind of place, where its address does not tell: delta or elasticsearch')
    .option(
      '--option <name=value>',
      'an option of that place, its storage or VCF files; may be repeated',
      addOption,
      {},
    );
}

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Expected 0 to 65535.');
  return Number(text);
}

const columnList = (list: string): string[] =>
  matching(/^[^,]+(,[^,]+)*$/, 'column names between commas')(list).split(',');

function withLoadOptions(load: Command): Command {
  const addType = (pair: string, types: IngestOptions['type']): IngestOptions['type'] => {
    const [, column, type] = /^(.+)=([^=]+)$/s.exec(pair) ?? [];
    if (!column) throw new InvalidArgumentError('Write COLUMN=TYPE, as in postcode=VARCHAR.');
    return { ...types, [column]: type! };
  };
  const addReading = (line: string, reading: Record<string, string> = {}): Record<string, string> => {
    const [, label, value] = /^([^:=]+)[:=](.+)$/.exec(line) ?? [];
    if (!label) throw new InvalidArgumentError('Write it as in README.txt, such as "Date order: day first".');
    return { ...reading, [label.trim()]: value!.trim() };
  };
  return withLayoutOptions(load)
    .option('--type <column=type>', 'declare a column’s type; may be repeated', addType)
    .option('--read <line>', 'a reading option as in README.txt, such as "Sheet: Samples"; may be repeated', addReading)
    .addOption(
      new Option('--on-error <action>', 'what bad rows do (default: reject)').choices(['reject', 'quarantine']),
    )
    .option('--dry-run', 'show tables, types and findings, and change nothing')
    .option('--json', 'print the result as one JSON object');
}

command('serve', 'run every service in this process', 'serve --port 8090')
  .option('--port <number>', 'the gateway’s port on 127.0.0.1', portNumber, 8090)
  .action(action(serve));

withLoadOptions(
  withPlaceOptions(
    command(
      'ingest <source>',
      'copy a file, a folder or a database’s table, commit it and wait',
      'ingest catches.csv --table fisheries.catches --key trip_id',
    ),
  )
    .option(
      '--table <schema.table>',
      'the table, in place of the name that the path gives',
      matching(/^[^./\\]+(\.[^./\\]+){0,2}$/, 'SCHEMA.TABLE'),
    )
    .addOption(new Option('--mode <mode>', 'how rows join the table (default: merge)').choices(LOAD_MODES))
    .option('--key <a,b>', 'the columns that identify a row; the table remembers them', columnList)
    .option('--from-table <name>', 'the table to read, if the source is a database’s URL')
    .addOption(
      new Option('--query <sql>', 'a query in that database’s SQL, in place of a table').conflicts('fromTable'),
    )
    .option('--incremental <column>', 'read only new and changed rows, told by this column, such as updated_at'),
).action(action(ingest));

withLoadOptions(
  command(
    'reprocess <schema.table>',
    'load a table again from its archived originals',
    'reprocess fisheries.catches --type postcode=VARCHAR',
  ),
).action(action(reprocess));

withLayoutOptions(
  command(
    'compact <schema.table>',
    'rewrite a table into few files, without deletes',
    'compact fisheries.catches --partition-by "month(day)"',
  ),
).action(action(compact));

command('history <schema.table>', 'list a table’s snapshots', 'history fisheries.catches')
  .option('--json', 'print them as JSON')
  .action(action(history));

command(
  'rollback <schema.table> <snapshot|time>',
  'make an earlier snapshot current again',
  'rollback fisheries.catches 2024-03-01T12:00:00Z',
).action(action(rollback));

command(
  'undo [ingestion]',
  'take an ingestion, by default the latest, back from all of its tables',
  'undo --org acme --space fleet',
).action(action(undo));

command(
  'query <sql>',
  'run one read-only SQL query',
  'query "SELECT port, count(*) FROM fisheries.catches GROUP BY port"',
)
  .addOption(
    new Option('--format <format>', 'how to print the rows').choices(['table', 'csv', 'json']).default('table'),
  )
  .action(action(query));

withPlaceOptions(
  command(
    'export <schema.table> <destination>',
    'write a table to a file, a database, a search index or a Delta table',
    'export fisheries.catches catches.parquet',
  ),
)
  .addOption(
    new Option(
      '--mode <mode>',
      'how rows join what is there, unless it is a file (default: insert, or upsert with a key)',
    ).choices(Object.keys(EXPORT_MODES)),
  )
  .option('--key <a,b>', 'the columns that identify a row', columnList)
  .option('--to-table <name>', 'the table in a database (default: the same name, without the schema)')
  .option('--partition-by <a,b>', 'the partition columns of a new Delta table', columnList)
  .action(action(exportTable));

command('tables', 'list the space’s tables', 'tables --json')
  .option('--json', 'print one JSON object')
  .action(action(tables));

command(
  'describe <schema.table>',
  'show a table’s columns and profile, or change its descriptions',
  'describe fisheries.catches --owner maria --column "port=Port of landing"',
)
  .option('--description <text>', 'set the table’s description; empty text removes it')
  .option('--column <column=text>', 'set a column’s description; may be repeated', (pair, pairs: string[] = []) => [
    ...pairs,
    pair,
  ])
  .option('--owner <name>', 'set the owner')
  .option('--tags <a,b>', 'replace the tags')
  .option('--wait <seconds>', 'wait this long for a current profile (default: 30, or 0 with a change)', (seconds) =>
    Number(matching(/^\d{1,6}$/, 'a number of seconds')(seconds)),
  )
  .option('--json', 'print one JSON object, with histograms and the commonest values')
  .action(action(describe));

command('lineage <schema.table>', 'list the files that a table was loaded from', 'lineage fisheries.catches')
  .option('--json', 'print one JSON object')
  .action(action(lineage));

command(
  'search [text...]',
  'find datasets by name, metadata and file names',
  "search catches --where 'metadata.depth>=20'",
)
  .option(
    '--where <filter>',
    'FIELD, then =, !=, ~, <, <=, > or >=, then a value; or "FIELD in A..B"; may be repeated',
    addFilter,
  )
  .option('--since <time>', 'last committed on or after this ISO 8601 day or time')
  .option('--until <time>', 'last committed on or before it')
  .option('--limit <number>', 'hits on a page (default: 50)', (text) => Number(matching(/^\d{1,3}$/, '1 to 500')(text)))
  .option('--offset <number>', 'hits to skip', (text) => Number(matching(/^\d{1,9}$/, 'a number')(text)))
  .option('--json', 'print the hits as JSON')
  .action(action(search));

command(
  'space',
  'show the space’s settings, or change some',
  'space --org acme --space fleet --metadata-schema v4.json',
)
  .addOption(new Option('--metadata-generate <state>', 'generate a missing meta.json').choices(['on', 'off']))
  .addOption(new Option('--tables <state>', 'turn files into tables').choices(['on', 'off']))
  .addOption(new Option('--confidentiality <level>', 'who may read').choices(['PUBLIC', 'INTERNAL', 'PRIVATE']))
  .option('--metadata-schema <file>', 'the JSON Schema for meta.json, or none')
  .action(action(space));

command(
  'withheld <ingestion> [folder]',
  'list or fetch an ingestion’s filtered files and clear originals',
  'withheld 0b9c6e0e-5f0a-4c57-9d4e-6f1f6f0c2a11 kept',
).action(action(withheld));

const roleOption = (): Option =>
  new Option('--role <role>', 'the owner’s role in the space (default: trustee)').choices([
    'user',
    'supplier',
    'trustee',
  ]);

command(
  'token',
  'print a bearer token for the APIs; the owner’s lasts an hour',
  'token --org acme --space fleet --role user',
)
  .addOption(roleOption())
  .action(action((options: CommonOptions) => withClient(options, async (client) => console.log(await client.token()))));

command(
  'console',
  'print the console’s address; embedded, a link that signs you in once',
  'console --org acme --space fleet --role user',
)
  .addOption(roleOption())
  .action(
    action((options: CommonOptions) =>
      withClient({ ...options, needsServer: true }, async (client) => console.log(await client.consoleLink())),
    ),
  );
