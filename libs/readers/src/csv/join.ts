// DuckDB spends longer on setting up each column of a file than on a hundred rows, so small files are joined for it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SizedFile } from '../reader.js';
import type { Layout } from './dialect.js';
import { countRows } from './row-ends.js';

/** So small that DuckDB makes no cut in it. */
const PIECE_BYTES = 1 << 20;

export interface CsvJoin {
  /** Each has one kind of line end. */
  members: SizedFile[];
  /** Whether each starts with a header of one line. */
  header: boolean;
  layout: Layout;
  folder: string;
}

export interface JoinedCsv {
  pieces: SizedFile[];
  /** Each member's rows. */
  counts: number[];
}

interface Piece {
  lineEnd: string;
  parts: Buffer[];
  size: number;
}

/** Undefined if a member ends inside a quote, which would take in the next one's rows. */
export async function joinCsv({ members, header, layout, folder }: CsvJoin): Promise<JoinedCsv | undefined> {
  mkdirSync(folder);
  const joined: JoinedCsv = { pieces: [], counts: [] };
  let piece: Piece | undefined;
  const finishPiece = (): void => {
    if (!piece) return;
    const path = join(folder, String(joined.pieces.length));
    writeFileSync(path, Buffer.concat(piece.parts));
    joined.pieces.push({ path, size: piece.size });
  };
  for (const { path } of members) {
    const { bytes, lineEnd } = wholeLinesOf(readFileSync(path));
    const rows = header ? bytes.subarray(bytes.indexOf(lineEnd) + lineEnd.length) : bytes;
    const count = await countRows([rows], layout);
    if (count === undefined) return undefined;
    joined.counts.push(count);
    if (piece?.lineEnd === lineEnd && piece.size + rows.length <= PIECE_BYTES) {
      piece.parts.push(rows);
      piece.size += rows.length;
    } else {
      finishPiece();
      piece = { lineEnd, parts: [bytes], size: bytes.length };
    }
  }
  finishPiece();
  return joined;
}

function wholeLinesOf(bytes: Buffer): { bytes: Buffer; lineEnd: string } {
  const text = bytes.toString('latin1');
  const lineEnd = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
  return { lineEnd, bytes: text.endsWith(lineEnd) ? bytes : Buffer.concat([bytes, Buffer.from(lineEnd)]) };
}
