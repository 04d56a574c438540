import { InputError, shown } from '@lakegate/errors';

/** By rank, which is what a range goes by. A reset runs first all the same. */
const STEPS = ['sample', 'reset', 'extract', 'transform', 'load', 'publish'] as const;
export type Step = (typeof STEPS)[number];

const PRESETS = new Map<string, readonly Step[]>([
  ['default', STEPS.slice(2)],
  ['initial', STEPS.slice(1)],
  ['sample', STEPS],
  ['skip', []],
]);

export function parseSteps(text: string): readonly Step[] {
  const preset = PRESETS.get(text);
  if (preset) return preset;
  const ranks = text.split('_').map((name) => STEPS.indexOf(name as Step));
  const [first, last] = ranks as [number, number];
  if (ranks.includes(-1) || (ranks.length === 2 && first > last)) {
    const fix = `Give ${[...PRESETS.keys()].join(', ')}, one of ${STEPS.join(', ')}, two as a range such as extract_load, or three or more joined by "_".`;
    throw InputError.of('steps', `${shown(text)} names no steps. ${fix}`);
  }
  return ranks.length === 2 ? STEPS.slice(first, last + 1) : ranks.map((rank) => STEPS[rank]!);
}
