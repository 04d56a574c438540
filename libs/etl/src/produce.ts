import { identifier, type Session } from '@lakegate/engine';
import { InputError, shown } from '@lakegate/errors';
import type { Etl, EtlContext } from './etl.js';
import { Frame } from './frame.js';
import { Relation } from './relation.js';
import type { Step } from './steps.js';

const SAMPLED_SHARE = 0.05;

export interface DatasetRows {
  query: string;
  /** The column that tells the current rows: by being true, or by its highest value. */
  current?: { column: string; by: 'truth' | 'maximum' };
}

export interface Production extends Pick<EtlContext, 'lastRunValue' | 'currentRunValue' | 'params'> {
  steps: readonly Step[];
}

/** The steps extract, sample and transform. */
export async function produce(
  etl: Etl,
  { steps, ...values }: Production,
  session: Session,
  open: (dataset: string) => Promise<DatasetRows>,
): Promise<Record<string, Frame>> {
  const read = (dataset: string, isCurrent: boolean): Frame =>
    new Frame(async () => {
      const { query, current } = await open(dataset);
      const rows = await Relation.of(session, query);
      if (!isCurrent || !current) return rows;
      const column = identifier(current.column);
      return rows.keeping(
        `WHERE ${column} = ${current.by === 'truth' ? 'true' : `(SELECT max(${column}) FROM ${rows.sql})`}`,
      );
    });
  const context: EtlContext = {
    ...values,
    read: (dataset) => read(dataset, false),
    readCurrent: (dataset) => read(dataset, true),
    sql: (query, frames) => Frame.ofSql(session, query, frames),
  };

  if (!steps.includes('transform')) return {};
  if (!steps.includes('extract'))
    throw InputError.of('steps', 'The step transform has no rows without extract. Add that step.');
  const inputs = Object.entries(framesIn(await etl.extract(context), 'extract')).map(
    ([name, frame]): [string, Frame] => {
      const percent = 100 * Number(etl.sampling?.[name] ?? SAMPLED_SHARE);
      return [
        name,
        steps.includes('sample')
          ? frame.derive((rows) => rows.keeping(`USING SAMPLE ${percent} PERCENT (bernoulli)`))
          : frame,
      ];
    },
  );
  return framesIn(await etl.transform(Object.fromEntries(inputs), context), 'transform');
}

function framesIn(result: Record<string, Frame>, step: Step): Record<string, Frame> {
  const odd = Object.entries(result ?? { result }).find(([, frame]) => !(frame instanceof Frame));
  if (!odd) return result;
  throw InputError.of('etl', `${step} must return an object of frames by name, but ${shown(odd[0])} is no frame.`);
}
