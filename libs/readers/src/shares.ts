import { availableParallelism } from 'node:os';

/** One of the consecutive pieces of a file that are read on several threads at once. */
export interface Share {
  index: number;
  count: number;
}

export const THREADS = Math.max(2, Math.min(availableParallelism(), 8));
// Each thread has a heap of its own, and takes about as long to start as to read this much.
const MOST_SHARES = Math.min(THREADS, 4);
const LEAST_SHARE_BYTES = 4 << 20;

export function sharesOf(bytes: number): Share[] {
  const count = Math.max(1, Math.min(Math.floor(bytes / LEAST_SHARE_BYTES), MOST_SHARES));
  return Array.from({ length: count }, (_, index) => ({ index, count }));
}

/** A share's part of so many records or bytes. */
export function rangeOf({ index, count }: Share, total: number): [start: number, end: number] {
  return [Math.floor((total * index) / count), Math.floor((total * (index + 1)) / count)];
}

/** Waits until no thread writes any more, and throws the error that comes first in the file. */
export async function allShares<Answer>(answers: Promise<Answer>[]): Promise<Answer[]> {
  await Promise.allSettled(answers);
  const all: Answer[] = [];
  for (const answer of answers) all.push(await answer);
  return all;
}
