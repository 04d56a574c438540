import { InputError, shown, type Problem } from '@lakegate/errors';
import { cronText, noting, PIPELINE_DEFAULTS, type Pipeline, type PipelineSettings } from '@lakegate/pipelines';
import type { Catalog, CatalogPipeline } from './catalog.js';
import { processTask, RETENTION_SEARCH, tasksOf, type Job, type Node } from './job.js';

const SCHEDULE_GROUPS = new Map([
  ['everyday_at_08_05', '5 20 * * *'],
  ['every_quarter_at_19th_00_10', '10 0 19 1,4,7,10 *'],
]);

export function jobOfPipeline({ name, id, alert }: CatalogPipeline): Job {
  return {
    module: 'data',
    kind: 'pipeline',
    name,
    isBackground: true,
    fields: { run_mode: 'common' },
    tracks: [id, ...alert],
  };
}

export function nodesOf({ nodes }: CatalogPipeline, catalog: Catalog): Node[] {
  return nodes.map(({ name = '', choose }) => {
    if (catalog.object(name)) return { name };
    const table = catalog.table(name);
    const unknown = choose.find((process) => !Object.hasOwn(table.update, process.replace(/^!/, '')));
    if (unknown) throw InputError.of('catalog', `${table.name} has no process ${shown(unknown)} to choose.`);
    return { name: table.name, choose };
  });
}

/** The catalog's pipelines and the built-in jobs, in the one model. */
export async function pipelinesOf(
  catalog: Catalog,
  settings: PipelineSettings,
  problems: Problem[],
  notices: Problem[],
): Promise<Pipeline[]> {
  const base = { ...PIPELINE_DEFAULTS, space: settings.PIPELINES_SPACE, timeZone: settings.RUNS_TIME_ZONE };
  const pipelines: Pipeline[] = [];
  for (const one of catalog.pipelines.values()) {
    const { name, file, description, trigger } = one;
    await noting(problems, file.name, () => {
      const crons = one.schedule.flatMap((group) => {
        const cron = SCHEDULE_GROUPS.get(group) ?? cronText.safeParse(group).data;
        if (!cron)
          notices.push(
            file.problem([name, 'schedule'], `The group ${shown(group)} never fires. Write cron text in its place.`),
          );
        return cron ? { cron } : [];
      });
      const nodes = one.nodes.flatMap((node, index) => {
        try {
          return nodesOf({ ...one, nodes: [node] }, catalog);
        } catch (error) {
          throw file.error([name, 'nodes', index], (error as Error).message);
        }
      });
      pipelines.push({
        ...base,
        id: name,
        file: file.name,
        description,
        trigger,
        trackedAs: one.id,
        schedules: crons,
        tasks: tasksOf(jobOfPipeline(one), nodes),
      });
    });
  }
  if (!catalog.isUsed) return pipelines;

  const retention: Job = {
    module: 'retention',
    kind: 'pipeline',
    name: RETENTION_SEARCH,
    isBackground: true,
    fields: {},
    tracks: [],
  };
  return [
    ...pipelines,
    {
      ...{ ...base, id: RETENTION_SEARCH, description: 'Deletes rows past their table’s rtt_value.' },
      schedules: [{ cron: '0 0 * * 0#1' }],
      tasks: tasksOf(retention, [{ name: RETENTION_SEARCH }]),
    },
    {
      ...{ ...base, id: 'check_process', description: 'Counts failed and running requests.' },
      schedules: [{ cron: '*/10 * * * *' }],
      tasks: [processTask('check', { action: 'check' })],
    },
    {
      ...{
        ...base,
        id: 'control_search',
        description: 'Re-creates tables that differ from the catalog, where no value is lost.',
      },
      concurrency: 1,
      tasks: [...catalog.tables.keys()].map((name) => processTask(name, { action: 'recreate', name })),
    },
  ];
}
