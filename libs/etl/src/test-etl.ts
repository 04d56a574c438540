import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Engine, EngineSettings, exactPath, literal, SOURCE_FILE } from '@lakegate/engine';
import { LEAST_RUN_VALUES, type Etl, type Row } from './etl.js';
import { produce, type DatasetRows, type Production } from './produce.js';

export interface EtlTest extends Partial<Omit<Production, 'steps'>> {
  /** By dataset: its rows, or a DuckDB query for them where types matter. `readCurrent` gives them all. */
  inputs: Record<string, Row[] | string>;
}

/** Runs an ETL's extract and transform on given rows, without a server. Returns the rows for each dataset. */
export async function testEtl(etl: Etl, { inputs, ...given }: EtlTest): Promise<Record<string, Row[]>> {
  const folder = await mkdtemp(join(tmpdir(), 'lakegate-etl-'));
  let files = 0;
  const open = async (dataset: string): Promise<DatasetRows> => {
    const [rows, path] = [inputs[dataset], join(folder, `${files++}.json`)];
    if (!rows) throw new Error(`The ETL reads ${dataset}, which is not among the test's inputs.`);
    if (typeof rows !== 'string') await writeFile(path, JSON.stringify(rows));
    const relation = typeof rows === 'string' ? `(${rows})` : `read_json(${exactPath(path)}, sample_size = -1)`;
    return { query: `SELECT *, ${literal(dataset)} AS ${SOURCE_FILE} FROM ${relation}` };
  };
  const production: Production = {
    steps: ['extract', 'transform'],
    lastRunValue: LEAST_RUN_VALUES[etl.incremental ?? 'timestamp'],
    currentRunValue: etl.incremental === 'id' ? '' : new Date().toISOString().slice(0, -1),
    params: {},
    ...given,
  };
  try {
    return await new Engine(new EngineSettings({}), join(folder, 'spill')).session(async (session) => {
      const outputs: Record<string, Row[]> = {};
      for (const [name, frame] of Object.entries(await produce(etl, production, session, open)))
        outputs[name] = await frame.rows();
      return outputs;
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
