import { readFileSync } from 'node:fs';
import { temporaryFolder } from '@lakegate/testing';
import { installPython } from '../stack/install.mjs';
import { beside, runClient } from './clients.mjs';

test('the answers that ETL expressions are tested against are those of Spark 3.5', async () => {
  const answers = JSON.parse(readFileSync('libs/etl/src/spark/spark-answers.json', 'utf8'));
  const python = await installPython(new URL('spark-3-requirements.txt', import.meta.url));
  const { code, stdout, stderr } = await runClient(python, [beside('spark-expressions.py')], {
    cwd: temporaryFolder(),
    env: { SPARK_LOCAL_IP: '127.0.0.1', PYSPARK_PYTHON: python },
    input: JSON.stringify(Object.keys(answers)),
  });
  if (code !== 0) throw new Error(stderr.slice(-4000));
  expect(JSON.parse(stdout.trim().split('\n').at(-1))).toEqual(answers);
});
