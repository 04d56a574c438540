import { InputError, shown, type Problem } from '@lakegate/errors';
import type { DefinitionFile, KeyPath, Pipeline, Task } from '@lakegate/pipelines';
import { findCycle, MOST_TASKS } from '@lakegate/pipelines';
import { TASK_TYPES } from '../run-task.js';
import type { Surroundings } from '../task-type.js';

/** A pipeline as its file gives it, with what is needed to check it against the others. */
export interface ReadPipeline {
  pipeline: Pipeline;
  file?: DefinitionFile;
  /** The lake tables that it is known to write. */
  writes: string[];
}

export interface Reading extends Surroundings {
  notices: Problem[];
}

export type Format = (name: string, id: string, reading: Reading) => ReadPipeline;

export interface PlacedTask {
  task: Task;
  /** Where its type and configuration stand. */
  file: DefinitionFile;
  path: KeyPath;
}

/** Checks the tasks of a pipeline, and throws all their faults at once. `placeOf` finds a task in the pipeline's file. */
export function assemble(
  outline: Omit<Pipeline, 'tasks'>,
  placed: PlacedTask[],
  file: DefinitionFile,
  reading: Reading,
  problems: Problem[] = [],
): ReadPipeline {
  if (placed.length > MOST_TASKS) throw file.error(['tasks'], `has more than ${MOST_TASKS} tasks. Split it.`);
  const tasks = placed.map(({ task }) => task);
  const ownParams = tasks
    .flatMap(({ type }) => TASK_TYPES.get(type)?.params ?? [])
    .map((name): [string, string] => [name, '']);
  const pipeline = { ...outline, tasks, params: { ...Object.fromEntries(ownParams), ...outline.params } };
  const writes = placed.flatMap((one) => {
    try {
      return checkTask(one, pipeline, reading);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const isPlaced = ({ code }: Problem): boolean =>
        code === 'definition' && error.problems.every((found) => found.line);
      problems.push(
        ...error.problems.map((found) => (isPlaced(found) ? found : one.file.problem(one.path, found.message))),
      );
      return [];
    }
  });
  const cycle = findCycle(new Map(tasks.map(({ id, after }) => [id, after])))?.reverse();
  if (cycle)
    problems.push(
      file.problem(['tasks', cycle[0]!], `The tasks ${cycle.join(' → ')} form a cycle. Remove one of its links.`),
    );
  if (problems.length > 0) throw new InputError(problems);
  return { pipeline, file, writes };
}

function checkTask(
  { task, file, path }: PlacedTask,
  { id, space, timeZone, params }: Pipeline,
  reading: Reading,
): string[] {
  const type = TASK_TYPES.get(task.type);
  if (!type || type.isInternal) {
    const known = [...TASK_TYPES].flatMap(([name, { isInternal }]) => (isInternal ? [] : name));
    throw file.error([...path, 'type'], `${shown(task.type)} is no type of task. Use ${known.join(', ')}.`);
  }
  const objections: Problem[] = [];
  const config = reading.variables.substitute(task.config, (objection, inner) =>
    objections.push(file.problem([...path, ...inner], objection)),
  );
  if (objections.length > 0) throw new InputError(objections);
  const run = {
    id: '',
    pipeline: id,
    space,
    timeZone,
    params,
    cause: 'request' as const,
    date: new Date(),
    createdAt: new Date(),
  };
  return type.check?.(file.parse(type.schema, path, config), reading, { run, task: task.id }) ?? [];
}
