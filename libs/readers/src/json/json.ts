import { listed, shown } from '@lakegate/errors';
import { LIMITS, pastLimit } from '../limits.js';
import type { ReadContext, Reader } from '../reader.js';
import { UTF8 } from '../text.js';
import type { Cursor } from './cursor.js';
import { openInShares, readShare, type ShareJob, type WrittenShare } from './line-shares.js';
import { outlineOf, recordsOf, type Outline } from './records.js';
import { Shape } from './shape.js';
import { jsonEncoding, openJson, readJson, type JsonJob, type JsonTable, type Layout } from './table.js';

// What stands beside a wrapped list is repeated on every row, so it must be small.
const MOST_WRAPPER_BYTES = 1 << 16;
const SAVE_LISTS = 'For a row per object, save each list as a file of its own.';

const isLines = (file: string): boolean => /\.(jsonl|ndjson)(\.b?gz)?$/i.test(file);

export const jsonReader: Reader<JsonJob | ShareJob, JsonTable | WrittenShare | undefined> = {
  format: 'json',
  extensions: ['json', 'jsonl', 'ndjson'],
  work: async (job) => ('share' in job ? readShare(job, layoutOf) : readJson(job, layoutOf)),

  async open(file, context) {
    const mayShare = isLines(file.name) && (await jsonEncoding(file.path, context.options.encoding)) === UTF8;
    // Each kind of job has its own kind of answer.
    const shared = mayShare && (await openInShares(file, context as ReadContext<ShareJob, WrittenShare | undefined>));
    return shared ? [shared] : openJson(file, context as ReadContext<JsonJob, JsonTable>);
  },
};

function layoutOf(cursor: Cursor): Layout {
  // In JSON Lines a line is a row, even if it is the only one.
  const outline = isLines(cursor.file) ? undefined : outlineOf(cursor);
  const wrapper = outline && wrapperOf(outline);
  const whyOneRow = outline && !wrapper && whyUnwrapped(outline);
  if (whyOneRow && cursor.position.offset > LIMITS.recordBytes) {
    throw pastLimit(`${whyOneRow}, so it is one row of more than ${LIMITS.recordBytes >> 20} MB`, SAVE_LISTS, {
      file: cursor.file,
    });
  }
  const [own, shared] = [new Shape(), new Shape()];
  const others = wrapper?.others.map(({ bytes }) => ({ bytes, start: 0, end: bytes.length })) ?? [];
  return {
    records: () => recordsOf(cursor, wrapper?.list.position),
    groups: [own, shared],
    addCells(record, writer) {
      writer.addCells(own, record);
      for (const member of others) writer.addCell(shared, member);
      return undefined;
    },
    finish(table) {
      const names = wrapper?.others.map(({ name }) => shown(name)) ?? [];
      const beside = names.length > 0 ? `; what stands beside it (${listed(names)}) is repeated on every row` : '';
      if (wrapper) table.remarks.push(`has its rows in the list ${shown(wrapper.list.name)}${beside}.`);
      if (whyOneRow) table.remarks.push(`${whyOneRow}, so it is one row. ${SAVE_LISTS}`);
      return table;
    },
  };
}

/** An object such as `{"count": 2, "data": [{…}, {…}]}`, which has exactly one list of objects. */
function wrapperOf(outline: Outline): { list: Outline['lists'][number]; others: Outline['others'] } | undefined {
  const filled = outline.lists.filter(({ isEmpty }) => !isEmpty);
  const [list, second] = filled.length > 0 || outline.others.length > 0 ? filled : outline.lists;
  const empty = outline.lists
    .filter((other) => other !== list)
    .map(({ name }) => ({ name, bytes: Buffer.from(`${JSON.stringify(name)}:[]\0`) }));
  const others = [...outline.others, ...empty];
  const isSmall = others.reduce((sum, { bytes }) => sum + bytes.length, 0) <= MOST_WRAPPER_BYTES;
  return list && !second && isSmall ? { list, others } : undefined;
}

function whyUnwrapped({ lists }: Outline): string | undefined {
  const names = lists.filter(({ isEmpty }) => !isEmpty).map(({ name }) => shown(name));
  if (names.length === 0) return undefined;
  return names.length > 1
    ? `has several lists of objects (${listed(names)})`
    : `has more than ${MOST_WRAPPER_BYTES >> 10} kB beside its list ${names[0]}, too much to repeat on every row`;
}
