import { InputError } from '@lakegate/errors';
import { DefinitionFile, renderSql, type TemplateFacts } from '@lakegate/pipelines';
import { z } from 'zod';
import { withTaskProcess } from '../task-process.js';
import { taskType, type Surroundings } from '../task-type.js';
import { checkTrino, queryOnTrino } from '../trino.js';
import { loadFields, loadOptions, table, written } from './fields.js';

const schema = z.strictObject({
  sql: z.string().min(1).describe('One SELECT, or the path of a .sql file'),
  table,
  engine: z.enum(['duckdb', 'trino']).default('duckdb'),
  ...loadFields,
});

function sqlOf({ sql }: z.infer<typeof schema>, { folder }: Surroundings, facts: TemplateFacts): string {
  return renderSql(/^\S+\.sql$/.test(sql) ? DefinitionFile.text(folder, sql) : sql, facts).replace(/;\s*$/, '');
}

export const sqlTask = taskType({
  schema,

  check(config, surroundings, example) {
    sqlOf(config, surroundings, example);
    if (config.engine === 'trino') checkTrino(surroundings.settings, example.run.space);
    if (config.key && !config.mode)
      throw InputError.of('mode', 'A key needs a mode, such as merge or scd2. Without both, the table is replaced.');
    return written(config.table, surroundings);
  },

  run(config, tools) {
    const sql = sqlOf(config, tools, tools.task);
    return tools.lake.load(tools.lake.nameOf(config.table), '.parquet', async () => ({
      path: await (config.engine === 'trino'
        ? queryOnTrino(sql, tools)
        : withTaskProcess(tools, (worker) => worker.query(sql))),
      options: { ...loadOptions(config), mode: config.mode ?? 'replace' },
    }));
  },
});
