import { isAscii } from 'node:buffer';
import { stat } from 'node:fs/promises';
import { exactPath, literal } from '@lakegate/engine';
import { InputError } from '@lakegate/errors';
import { sourceColumn, type ReadContext, type Reader, type SizedFile, type Source } from '../reader.js';
import { locatedRows, plainCells } from '../row-file.js';
import { decode, encodingOf, encodingRemarks, readHead, UTF8 } from '../text.js';
import { LINES_PER_BUFFER, safeCutting, type Cutting } from './cuts.js';
import { findDialect, type Dialect } from './dialect.js';
import { joinCsv, type CsvJoin, type JoinedCsv } from './join.js';
import { isSpaced, UNUSED_CHARACTER } from './records.js';
import { rewriteCsv, type CsvRewrite, type CsvSurvey, type RewrittenCsv } from './rewrite.js';
import { countCsv, mixesLineEnds, type CsvCount } from './row-ends.js';

const SHORT_HEAD_BYTES = 1 << 16;
const LONG_HEAD_BYTES = 2 << 20;
// DuckDB's buffers grow with this. Longer lines take the slower way through `locate`.
const QUICK_LINE_BYTES = 2 << 20;

// DuckDB's threads guess where a row starts, and lines like rows inside a cell can mislead them. It then fails, in these
// words or with those for a broken row, and one thread must read the file.
const CUT_BADLY = /^Not implemented Error: The Parallel CSV Reader/;
const IN_ONE_PIECE = 'csv_in_one_piece';

/** DuckDB parses the file, strictly. Whatever it stumbles on is parsed again in JavaScript, which can name the line. */
export const csvReader: Reader<
  CsvRewrite | CsvSurvey | CsvCount | CsvJoin,
  RewrittenCsv | JoinedCsv | number | undefined
> = {
  format: 'csv',
  extensions: ['csv', 'tsv'],
  work: (job) => ('counts' in job ? countCsv(job) : 'members' in job ? joinCsv(job) : rewriteCsv(job)),

  async open({ name: file, path }, context) {
    // Each kind of job has its own kind of answer.
    const { options, newPath, work, session } = context as ReadContext<CsvRewrite | CsvSurvey, RewrittenCsv>;
    const { work: count } = context as ReadContext<CsvCount, number | undefined>;
    const { size } = await stat(path);
    const head = await headOf(path, size);
    const guessed = encodingOf(head, options.encoding);
    // A code page, or UTF-8 with a damaged place, is told better from the whole file's words than from its head.
    const isDoubtful = options.encoding === undefined && !guessed.startsWith('utf');
    const headEncoding = isDoubtful ? (await work({ to: 'nothing', path })).encoding : guessed;
    // A commit keeps all its sources, so none may hold on to its head: neither in a closure, nor by a slice of its text.
    const dialect = structuredClone(
      findDialect({ text: decode(head, headEncoding), isWholeFile: head.length === size }, options, file),
    );
    if (isDoubtful && dialect.names.some((name) => name.includes('\ufffd'))) {
      const cause = `has a header with bytes that are not ${headEncoding} text, as the rest is.`;
      throw InputError.of('encoding', `${cause} Save the whole file as UTF-8.`, { file });
    }

    const remarks = [...dialect.remarks];
    const isSettled = options.encoding !== undefined || !isAscii(head);
    const rewrite = async (to: CsvRewrite['to'], target: string): Promise<RewrittenCsv> => {
      const rewritten = await work({ to, file, path, target, dialect, encoding: isSettled ? headEncoding : undefined });
      remarks.push(
        ...encodingRemarks(rewritten.encoding, options.encoding).filter((remark) => !remarks.includes(remark)),
      );
      return rewritten;
    };

    let quick: (SizedFile & { header: boolean }) | undefined;
    if (isSpaced(dialect)) {
      // DuckDB would miss a quote that follows its separator without the space, and split the value.
      quick = undefined;
    } else if (headEncoding === UTF8 && dialect.startsWithHeader) {
      quick = { path, size, header: true };
    } else {
      const target = newPath();
      const { rowFile } = await rewrite('text', target);
      if (!rowFile) quick = { path: target, size: (await stat(target)).size, header: false };
    }
    const isAtHand = quick?.path === path && head.length === size;
    if (quick && (await mixesLineEnds(isAtHand ? head : quick, dialect))) quick = undefined;
    const cutting = quick && (await safeCutting(quick, dialect, QUICK_LINE_BYTES));
    let isInOnePiece = false;
    const source: Source = {
      columns: dialect.names.map((name) => ({ name })),
      ...(quick &&
        cutting && {
          rows: quickRows([quick], dialect, { ...quick, ...cutting }),
          hasRows: rowCheck(quick, dialect, count),
          joinable: joinableOf(quick, dialect, cutting, context as ReadContext<CsvJoin, JoinedCsv | undefined>),
        }),
      blames: ({ message }) =>
        /^(Invalid Input|Conversion) Error:.*(CSV|line)/is.test(message) || CUT_BADLY.test(message),
      async adaptTo({ message }) {
        if (isInOnePiece || !(dialect.hasBreaksInCells || CUT_BADLY.test(message))) return false;
        await session.run(`SET VARIABLE ${IN_ONE_PIECE} = true`);
        return (isInOnePiece = true);
      },
      locate: async () =>
        locatedRows({ rowFile: (await rewrite('rows', newPath())).rowFile!, cells: plainCells(dialect.names.length) }),
      remarks,
      semicolons: dialect.separator.startsWith(';'),
    };
    return [source];
  },
};

/** DuckDB can drop rows without an error, at its cuts or after a quote that stays open. So they are counted apart. */
function rowCheck(
  { header, ...file }: SizedFile & { header: boolean },
  layout: Dialect,
  count: (job: CsvCount) => Promise<number | undefined>,
): Source['hasRows'] {
  // A small file is counted sooner than another thread starts.
  if (file.size < QUICK_LINE_BYTES)
    return async (rows) => rows + Number(header) === (await countCsv({ counts: 'rows', file, layout }));
  const counted = (counts: CsvCount['counts']): Promise<number | undefined> => count({ counts, file, layout });
  // It runs beside DuckDB, and a refusal can end the job before anyone awaits it.
  const first = counted(layout.hasBreaksInCells ? 'rows' : 'lines');
  first.catch(() => undefined);
  return async (rows) => {
    const withHeader = rows + Number(header);
    return withHeader === (await first) || withHeader === (await counted('rows'));
  };
}

function joinableOf(
  { header, ...file }: SizedFile & { header: boolean },
  layout: Dialect,
  cutting: Cutting,
  { work, newPath }: ReadContext<CsvJoin, JoinedCsv | undefined>,
): Source['joinable'] {
  const { names, separator, quotes, mayHaveStrayQuotes } = layout;
  return {
    kind: JSON.stringify(['csv', names.length, separator, quotes, mayHaveStrayQuotes, header]),
    file,
    async join(members) {
      const joined = await work({ members, header, layout, folder: newPath() });
      return joined && { rows: quickRows(joined.pieces, layout, { ...cutting, header }), counts: joined.counts };
    },
  };
}

/** Enough whole lines to judge the dialect by. */
async function headOf(path: string, size: number): Promise<Buffer> {
  const short = await readHead(path, Math.min(size, SHORT_HEAD_BYTES));
  const hasEnoughLines = short.toString('latin1').split(/[\r\n]+/, 50).length === 50;
  const head = hasEnoughLines || short.length === size ? short : await readHead(path, LONG_HEAD_BYTES);
  if (head.length === size) return head;
  return head.subarray(0, Math.max(head.lastIndexOf('\n'), head.lastIndexOf('\r')) + 1);
}

function quickRows(
  files: SizedFile[],
  { names, separator, quotes, newline, mayHaveStrayQuotes }: Dialect,
  { header, lineBytes, isParallel }: Cutting & { header: boolean },
): string {
  const size = Math.max(...files.map((file) => file.size));
  const columns = names.map((_name, index) => sourceColumn(index));
  const quote = literal(quotes ? '"' : '');
  // A small file gets a small buffer, which makes thousands of them quick.
  const buffer =
    size < QUICK_LINE_BYTES
      ? `buffer_size = ${size + 1024}, max_line_size = ${size + 1000}`
      : `buffer_size = ${LINES_PER_BUFFER * lineBytes}, max_line_size = ${lineBytes}`;
  const parsed = `read_csv([${files.map(({ path }) => exactPath(path)).join(', ')}], auto_detect = false, header = ${header}, compression = 'none',
    parallel = (${isParallel} AND getvariable('${IN_ONE_PIECE}') IS NULL), hive_partitioning = false, delim = ${literal(separator === UNUSED_CHARACTER ? '\x1f' : separator)},
    quote = ${quote}, escape = ${quote}, allow_quoted_nulls = ${columns.length > 1}, ${buffer},
    columns = {${columns.map((column) => `${column}: 'VARCHAR'`).join(', ')}})`;
  // Rows of bare separators are blank lines as spreadsheets save them.
  const cells = columns.length > 1 ? '*' : `nullif(${columns[0]}, '') AS ${columns[0]}`;
  const all = columns.map((column) => `parsed.${column}`).join(', ');
  const isFilled = `coalesce(${all}) IS NOT NULL`;
  // Only `locate` can tell whether two stray quotes have joined rows.
  const kept = mayHaveStrayQuotes
    ? `CASE WHEN contains(concat(${all}), ${literal(newline)}) AND contains(concat(${all}), '\t') THEN error('A CSV cell may hold rows') ELSE ${isFilled} END`
    : isFilled;
  return `(SELECT ${cells} FROM ${parsed} AS parsed WHERE ${kept})`;
}
