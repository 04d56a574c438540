import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, shown, type Problem } from '@lakegate/errors';
import { definitionId } from '@lakegate/events';
import { cronText, DefinitionFile, PIPELINE_DEFAULTS, TASK_DEFAULTS } from '@lakegate/pipelines';
import { z } from 'zod';
import { TASK_TYPES } from '../run-task.js';
import { assemble, type Format, type PlacedTask, type Reading } from './reading.js';

const [FIRST, LAST] = ['task-preprocessing', 'task-postprocessing'];
const AIRFLOW_LIMIT = 16;
const AIRFLOW_TYPES = ['bash', 'docker', 'dummy'];
const EFFORT = { retries: 1, retryDelaySeconds: 300 };
const DOCKER_DEFAULTS = { image: 'default_image', docker_url: 'tcp://docker-proxy:2375' };

/** The command with which a container runs the H3 loader. */
const H3_LOADER = /^(?:python[\d.]* +)?\S*\bcli_load\.py +load-pipeline +--config_path[ =]+(["']?)([^\s"']+)\1$/;

const misplaced = z.undefined('is not allowed under dag. Remove it; schedule_interval stands at the top').optional();

const UNHEEDED = 'would not hold the schedule back here. Remove it, and schedule_interval while the DAG must not run';

const dagSchema = z.object({
  schedule_interval: cronText.refine((cron) => cron.split(/\s+/).length <= 5, 'expected five cron fields').nullish(),
  dag: z
    .looseObject({
      description: z.string().optional(),
      max_active_runs: z.int().min(1).default(AIRFLOW_LIMIT),
      concurrency: z.int().min(1).default(AIRFLOW_LIMIT),
      max_active_tasks: z.int().min(1).optional(),
      tags: z.unknown().optional(),
      end_date: z.undefined(UNHEEDED).optional(),
      is_paused_upon_creation: z.literal(false, UNHEEDED).optional(),
      ...{ schedule_interval: misplaced, catchup: misplaced, default_args: misplaced },
    })
    .prefault({}),
  tasks: z.record(
    definitionId.refine((id) => id !== 'start' && id !== 'end', 'start and end are added to every DAG. Use another id'),
    z.object({ downstream: z.array(z.string()).default([]) }),
  ),
});

const taskSchema = z.looseObject({ type: z.string(), keep_container: z.boolean().nullish() });
type TaskFile = z.infer<typeof taskSchema>;

/** A file of `dags/`, with the files of `tasks/` that it names. */
export const readDag: Format = (name, id, reading) => {
  const file = DefinitionFile.yaml(reading.folder, name);
  const { schedule_interval: cron, dag, tasks } = file.parse(dagSchema);
  for (const key of Object.keys(dag).filter((key) => !(key in dagSchema.shape.dag.unwrap().shape))) {
    reading.notices.push(file.problem(['dag', key], `dag.${key} has no effect here.`));
  }

  const problems: Problem[] = [FIRST, LAST].flatMap((task) =>
    task in tasks ? [] : file.problem(['tasks'], `Every DAG lists the task ${task}. Add it.`),
  );
  const after = new Map(Object.keys(tasks).map((task) => [task, task === FIRST ? ['start'] : []]));
  for (const [task, { downstream }] of Object.entries(tasks)) {
    for (const [index, next] of downstream.entries()) {
      if (!after.get(next)?.push(task))
        problems.push(file.problem(['tasks', task, 'downstream', index], `${shown(next)} is not listed under tasks.`));
    }
  }
  const placed = [...after].flatMap(([task, before]) => {
    try {
      return readTask(task, [...new Set(before)], file, reading);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
      return [];
    }
  });
  const marker = (id: string, after: string[]): PlacedTask => ({
    task: { ...TASK_DEFAULTS, id, after, type: 'dummy', config: {} },
    file,
    path: [],
  });
  const outline = {
    ...{ ...PIPELINE_DEFAULTS, id, file: name, description: dag.description, space: reading.settings.PIPELINES_SPACE },
    ...{ maxActiveRuns: dag.max_active_runs, concurrency: dag.max_active_tasks ?? dag.concurrency },
    schedules: cron ? [{ cron, datesByIntervalStart: true }] : [],
  };
  return assemble(outline, [marker('start', []), ...placed, marker('end', [LAST])], file, reading, problems);
};

function readTask(id: string, after: string[], dag: DefinitionFile, reading: Reading): PlacedTask {
  const { folder, environment } = reading;
  const name = `tasks/${id}.yaml`;
  if (!existsSync(join(folder, name))) throw dag.error(['tasks', id], `The task ${shown(id)} has no file ${name}.`);
  const file = DefinitionFile.yaml(folder, name);
  const { type, ...given } = withoutLoaderContainer(file.parse(taskSchema, ['task']), file, reading);
  // Airflow's reader passed over empty keys, and over those that it did not know. For Lakegate's own types that
  // would turn a misspelt `mode` into a replace.
  const known = (TASK_TYPES.get(type)?.schema as z.ZodObject | undefined)?.shape ?? {};
  const isRead = (key: string): boolean => key in known || !(AIRFLOW_TYPES.includes(type) || key === 'task_id');
  const config = Object.fromEntries(Object.entries(given).filter(([key, value]) => isRead(key) && value !== null));
  const defaults = type === 'docker' && {
    ...DOCKER_DEFAULTS,
    ...(environment.DOCKER_HOST && { docker_url: undefined }),
  };
  return { task: { ...EFFORT, id, type, after, config: { ...defaults, ...config } }, file, path: ['task'] };
}

/** Lakegate has that loader built in, so its DAGs need neither the image nor Docker. */
function withoutLoaderContainer(task: TaskFile, file: DefinitionFile, { notices }: Reading): TaskFile {
  const path = H3_LOADER.exec([task.command].flat().join(' ').trim())?.[2];
  if (task.type !== 'docker' || task.keep_container || !path) return task;
  const notice = 'Lakegate’s own H3 loader runs this command. To run the image, add keep_container: true.';
  notices.push(file.problem(['task', 'command'], notice));
  return { type: 'h3', config_path: path, mounts: task.mounts };
}
