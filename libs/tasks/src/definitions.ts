import { readdirSync, statSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { Datasets } from '@lakegate/connectors';
import { InputError, problem, shown, type Problem } from '@lakegate/errors';
import { definitionId, warehouseOf } from '@lakegate/events';
import {
  findCycle,
  noting,
  PipelineSettings,
  signalsOf,
  tableOfSignal,
  Variables,
  type Pipeline,
} from '@lakegate/pipelines';
import { Catalog, CATALOG_FOLDERS, pipelinesOf } from '@lakegate/run-framework';
import type { Environment } from '@lakegate/settings';
import { readDag } from './formats/dag.js';
import { readEtlFile } from './formats/etl-file.js';
import { readNative } from './formats/native.js';
import type { Format, ReadPipeline } from './formats/reading.js';
import type { Surroundings } from './task-type.js';

const YAML = /\.ya?ml$/;

/** Each format's folder, and the files that it reads there. */
const FORMATS: [folder: string, files: RegExp, read: Format][] = [
  ['', YAML, readNative],
  ['dags', /\.yaml$/, readDag],
  ['etl', /(?<!\.(spec|test|d))\.(ts|ya?ml)$/, readEtlFile],
];

export interface Definitions extends Surroundings {
  pipelines: Map<string, Pipeline>;
  catalog: Catalog;
  /** Each has cost only its own file, or its own entry. */
  problems: Problem[];
  notices: Problem[];
}

function filesIn(folder: string | undefined, subfolder: string, pattern: RegExp): string[] {
  if (!folder || !statSync(join(folder, subfolder), { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = readdirSync(join(folder, subfolder)).filter((name) => !name.startsWith('.') && pattern.test(name));
  return names.sort().map((name) => join(subfolder, name));
}

/** Text that changes whenever a file of definitions does. */
export function fingerprintOf(folder: string | undefined): string {
  const subfolders = [...FORMATS.map(([subfolder]) => subfolder), ...CATALOG_FOLDERS, 'tasks', 'datasets'];
  const stamps = subfolders
    .flatMap((subfolder) => filesIn(folder, subfolder, /\.(ya?ml|conf|ts|sql)$/))
    .map((name) => [name, statSync(join(folder!, name), { throwIfNoEntry: false })?.ctimeMs]);
  return stamps.join();
}

/** Reads the operator's folder, `PIPELINES_DIR`. Nothing else ever defines a pipeline. */
export async function readDefinitions(environment: Environment): Promise<Definitions> {
  const settings = new PipelineSettings(environment);
  const files = (subfolder: string, pattern = YAML): string[] => filesIn(settings.PIPELINES_DIR, subfolder, pattern);
  const [folder, variables] = [resolve(settings.PIPELINES_DIR ?? '.'), new Variables(environment)];
  const [problems, notices]: [Problem[], Problem[]] = [[], []];
  const datasets = await Datasets.read(folder, files('datasets', /\.(ya?ml|conf)$/), variables, problems);
  const reading = { folder, settings, environment, variables, datasets, notices };
  const catalog = await Catalog.read(folder, files, problems);

  const all = new Map<string, ReadPipeline>();
  const add = (one: ReadPipeline): void => {
    const { id, file } = one.pipeline;
    const other = all.get(id)?.pipeline;
    if (other)
      problems.push(
        problem('definition', `The id ${shown(id)} is taken by ${other.file ?? 'a built-in job'}. Rename one.`, {
          file,
        }),
      );
    else all.set(id, one);
  };
  for (const pipeline of await pipelinesOf(catalog, settings, problems, notices)) add({ pipeline, writes: [] });
  for (const [subfolder, pattern, read] of FORMATS) {
    for (const name of files(subfolder, pattern)) {
      await noting(problems, name, () => {
        const { data: id, error } = definitionId.safeParse(parse(name).name);
        if (error)
          throw InputError.of('definition', `The file’s name is the pipeline’s id, and ${error.issues[0]!.message}.`, {
            file: name,
          });
        add(read(name, id, reading));
      });
    }
  }
  disarmFaultyTriggers(all, problems);
  const distinct = [...new Map(problems.map((one) => [one.message, one])).values()];
  return {
    ...reading,
    catalog,
    problems: distinct,
    pipelines: new Map([...all].map(([id, { pipeline }]) => [id, pipeline])),
  };
}

/** Such a pipeline loses only its trigger, since the fault may be another file's. */
function disarmFaultyTriggers(all: Map<string, ReadPipeline>, problems: Problem[]): void {
  const startedBy = new Map<string, string[]>();
  const disarm = (id: string, cause: string): void => {
    const { pipeline, file } = all.get(id)!;
    problems.push(file!.problem(['trigger'], cause));
    pipeline.trigger = undefined;
    startedBy.delete(id);
  };
  for (const [id, { pipeline }] of all) {
    if (!pipeline.trigger || pipeline.trackedAs) continue;
    const neighbours = [...all.values()].filter(
      (other) => warehouseOf(other.pipeline.space) === warehouseOf(pipeline.space),
    );
    const signals = signalsOf(pipeline.trigger);
    const tables = signals.flatMap((signal) => tableOfSignal(signal) ?? []);
    const starters = neighbours.filter(
      (other) => signals.includes(other.pipeline.id) || other.writes.some((table) => tables.includes(table)),
    );
    startedBy.set(
      id,
      starters.map((other) => other.pipeline.id),
    );
    const unknown = signals.find((signal) => !tableOfSignal(signal) && !startedBy.get(id)!.includes(signal));
    if (unknown)
      disarm(
        id,
        `The trigger names ${shown(unknown)}, which is no working pipeline of this space. For a table, write table:SCHEMA.TABLE.`,
      );
  }
  for (let cycle = findCycle(startedBy); cycle; cycle = findCycle(startedBy)) {
    disarm(
      cycle[0]!,
      `The pipelines ${cycle.toReversed().join(' → ')} would start each other without end. Change one trigger.`,
    );
  }
}
