import { TransientError } from '@lakegate/errors';

/** What a store says of an object's content. Each checksum covers the whole object, and goes by its algorithm. */
export interface Fingerprint {
  size: number;
  checksums: Record<string, string | undefined>;
}

/** Compares the sizes, and every checksum that both sides have. False if they have none in common. */
export function verifyCopy(key: string, source: Fingerprint, copy: Fingerprint): boolean {
  if (copy.size !== source.size) throw badCopy(key, `has ${copy.size} of ${source.size} bytes`);
  const shared = Object.keys(source.checksums).filter((name) => source.checksums[name] && copy.checksums[name]);
  const other = shared.find((name) => source.checksums[name] !== copy.checksums[name]);
  if (other) throw badCopy(key, `has another ${other}`);
  return shared.length > 0;
}

/** The source is still there, so the copy is made again. */
export function badCopy(key: string, fault: string): TransientError {
  return new TransientError(`The copy of ${key} ${fault}.`);
}
