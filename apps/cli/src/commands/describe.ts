import type { LakegateClient } from '@lakegate/client';
import type { ColumnProfile, DescriptionChange, TableDescription } from '@lakegate/events';
import { withClient } from '../connect.js';
import { printJson } from '../print-json.js';
import { Progress } from '../progress.js';
import { printable, textTable } from '../text-table.js';
import { UsageError } from '../usage-error.js';
import { clipped, timeOf, type JsonOptions } from './tables.js';

const DEFAULT_WAIT_SECONDS = 30;
const LONGEST_REQUEST_SECONDS = 30;

interface DescribeOptions extends JsonOptions {
  description?: string;
  owner?: string;
  tags?: string;
  column?: string[];
  wait?: number;
}

export function describe(name: string, options: DescribeOptions): Promise<void> {
  const change = changeIn(options);
  return withClient(options, async (client) => {
    if (change) await client.changeDescription(name, change);
    const table = await profiled(client, name, options.wait ?? (change ? 0 : DEFAULT_WAIT_SECONDS));
    if (options.json) printJson(table);
    else console.log(asText(table));
  });
}

function changeIn({ description, owner, tags, column }: DescribeOptions): DescriptionChange | undefined {
  const columns = column?.map((pair) => {
    const [, name, text] = /^(.+?)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw new UsageError('Write --column COLUMN=TEXT, as in --column "port=Port of landing".');
    return { name, description: text! };
  });
  const change = { description, owner, columns, tags: tags?.split(',').filter((tag) => tag.trim()) };
  return Object.values(change).some((value) => value !== undefined) ? change : undefined;
}

async function profiled(client: LakegateClient, name: string, seconds: number): Promise<TableDescription> {
  const deadline = Date.now() + seconds * 1000;
  const progress = new Progress();
  let table = await client.table(name);
  if (table.profileState === 'failed') table = await client.table(name, Math.min(seconds, 1));
  // A table that keeps changing never has a current profile, so any new one will do.
  const before = table.profile?.profiledAt;
  while (table.profileState === 'pending' && table.profile?.profiledAt === before && Date.now() < deadline) {
    progress.show(`Profiling ${printable(table.name)}`);
    const left = Math.max(deadline - Date.now(), 0) / 1000;
    table = await client.table(name, Math.min(left, LONGEST_REQUEST_SECONDS)).finally(() => progress.end());
  }
  return table;
}

function asText(table: TableDescription): string {
  const facts = {
    Rows: table.rows?.toLocaleString('en-US'),
    Key: table.key.join(', '),
    Owner: table.owner,
    Tags: table.tags.join(', '),
    CRS: clipped(table.geo?.crs ?? '', 100),
    Snapshot: table.snapshotId,
    Updated: timeOf(table.updatedAt),
    Profile: profileLine(table),
  };
  const head = [
    table.name,
    ...(table.description?.split(/\r?\n/) ?? []),
    '',
    ...Object.entries(facts).flatMap(([label, value]) => (value ? `${label.padEnd(10)}${value}` : [])),
  ];
  const profiles = new Map(table.profile?.columns.map((column) => [column.id, column]));
  const rows = table.columns.map(({ id, name, type, description }) => [
    ...[name, clipped(type, 30)],
    ...statistics(profiles.get(id)),
    description ?? '',
  ]);
  const header = ['column', 'type', 'null %', '~distinct', 'min', 'max', 'mean', 'description'];
  return [...head.map(printable), '', textTable(header, rows)].join('\n');
}

function profileLine({ profile, profileState, profileProblem }: TableDescription): string {
  const made = profile && `of snapshot ${profile.snapshotId ?? 'none'}, made ${timeOf(profile.profiledAt)}`;
  if (profileState === 'current') return made!;
  const next = profileState === 'failed' ? `failed: ${profileProblem}` : 'pending (--wait SECONDS waits for it)';
  return made ? `${made}; the next: ${next}` : next;
}

function statistics(profile: Partial<ColumnProfile> = {}): string[] {
  const { nullShare, distinct, min = '', max = '', mean } = profile;
  const rounded = (value: number | undefined, digits: number): string =>
    value === undefined ? '' : String(Number(value.toPrecision(digits)));
  return [
    rounded(nullShare && nullShare * 100, 3),
    String(distinct ?? ''),
    clipped(min, 26),
    clipped(max, 26),
    rounded(mean, 6),
  ];
}
