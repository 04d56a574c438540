import { open } from 'node:fs/promises';
import type { SizedFile } from '../reader.js';
import type { Layout } from './dialect.js';
import { RecordSplitter } from './records.js';

/** How DuckDB is to read a file. */
export interface Cutting {
  /** The longest line that it is told to expect, from which the places of its cuts follow. */
  lineBytes: number;
  isParallel: boolean;
}

// DuckDB's buffer holds so many of those lines, and each thread takes a quarter of it.
export const LINES_PER_BUFFER = 16;
const LINES_PER_SHARE = 4;

const TRIES = 64;
const STEP_BYTES = 1021;
const NEARBY_BYTES = 1 << 16;
/** The line before a cut, the one that is cut, and two more. */
const CHECKED_LINES = 4;

type Check = (nearby: Buffer, cut: number) => boolean;

/**
 * DuckDB cuts a file at fixed offsets, into buffers and into its threads' shares. At some places, such as before a
 * broken row or in a cell with line breaks, it then drops or changes rows without an error. So the cuts are moved
 * until all are harmless, if need be for one thread alone. Undefined if even that fails.
 */
export async function safeCutting(
  { path, size }: SizedFile,
  layout: Layout,
  leastLineBytes: number,
): Promise<Cutting | undefined> {
  if (size <= LINES_PER_SHARE * leastLineBytes) return { lineBytes: leastLineBytes, isParallel: true };
  const file = await open(path);
  const nearby = Buffer.allocUnsafe(2 * NEARBY_BYTES);
  const holdsEvery = async (bytes: number, check: Check): Promise<boolean> => {
    for (let cut = bytes; cut < size; cut += bytes) {
      const start = Math.max(cut - NEARBY_BYTES, 0);
      const { bytesRead } = await file.read(nearby, 0, nearby.length, start);
      if (!check(nearby.subarray(0, bytesRead), cut - start)) return false;
    }
    return true;
  };
  const ways: { isParallel: boolean; lines: number; check: Check }[] = [
    { isParallel: true, lines: LINES_PER_SHARE, check: (bytes, cut) => isAmongPlainRows(bytes, cut, layout) },
    { isParallel: false, lines: LINES_PER_BUFFER, check: isClearOfBlankLines },
  ];
  try {
    for (const { isParallel, lines, check } of ways) {
      for (let tries = 0; tries < TRIES; tries++) {
        const lineBytes = leastLineBytes + tries * STEP_BYTES;
        if (await holdsEvery(lines * lineBytes, check)) return { lineBytes, isParallel };
      }
    }
    return undefined;
  } finally {
    await file.close();
  }
}

/** Blank lines at the end of a buffer can become part of the next cell. */
function isClearOfBlankLines(bytes: Buffer, cut: number): boolean {
  return !/[\r\n]{3}/.test(bytes.toString('latin1', cut - 3, cut + 3));
}

/** A thread guesses where its first row starts, which is easy where each line is one sound row. */
function isAmongPlainRows(bytes: Buffer, cut: number, layout: Layout): boolean {
  // It would miss that this quote opens a cell.
  if (bytes.toString('latin1', cut - 1, cut + 2) === '\r\n"') return false;
  const lineStart = (at: number): number => (at > 0 ? bytes.lastIndexOf(layout.newline, at - 1) + 1 : 0);
  const start = lineStart(lineStart(cut) - 1);
  let end = start;
  for (let count = 0; count < CHECKED_LINES && end > 0; count++) end = bytes.indexOf(layout.newline, end) + 1;
  if (end === 0) return false;

  let plainRows = 0;
  new RecordSplitter(layout, ({ cells, raw, hasBrokenQuote }) => {
    if (!hasBrokenQuote && cells.length === layout.names.length && /^[^\r\n]+\r?\n?$/.test(raw)) plainRows++;
  }).push(bytes.toString('utf8', start, end), true);
  return plainRows === CHECKED_LINES;
}
