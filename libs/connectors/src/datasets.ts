import { join } from 'node:path';
import { InputError, listed, messageOf, shown, type Problem } from '@lakegate/errors';
import { DefinitionFile, noting, type Variables } from '@lakegate/pipelines';
import { z } from 'zod';
import { sourceSchema, storageSchema, textMap, type Dataset } from './dataset.js';

const configuration = z.object({
  datalake: z.strictObject({
    storages: z.array(storageSchema).default([]),
    sources: z.array(sourceSchema).default([]),
    args: z.array(z.string()).default([]),
    sparkconf: textMap,
  }),
});

/** The datasets of all configuration files. Ids ignore case, and the first of an id wins. */
export class Datasets {
  private readonly byId = new Map<string, Dataset>();

  static async read(folder: string, names: string[], variables: Variables, problems: Problem[]): Promise<Datasets> {
    const files = [];
    for (const name of names) {
      const read = name.endsWith('.conf') ? readHocon : readYaml;
      const parsed = await noting(problems, name, async () => {
        const [file, content] = await read(folder, name, variables);
        return { file, ...file.parse(configuration, [], content).datalake };
      });
      if (parsed) files.push(parsed);
    }

    const [datasets, storages] = [new Datasets(), files.flatMap((file) => file.storages)];
    const sparkconf = Object.assign({}, ...files.map((file) => file.sparkconf)) as Dataset['sparkconf'];
    for (const { file, sources } of files) {
      for (const [index, source] of sources.entries()) {
        const storage = storages.find(({ id }) => id.toLowerCase() === source.storageid?.toLowerCase());
        const objection = objectionTo(source, storage);
        const id = source.id.toLowerCase();
        if (objection)
          problems.push(file.problem(['datalake', 'sources', index], `The dataset ${shown(source.id)} ${objection}`));
        else if (!datasets.byId.has(id))
          datasets.byId.set(id, { ...source, sparkconf, location: storage && storage.path + source.path });
      }
    }
    return datasets;
  }

  get size(): number {
    return this.byId.size;
  }

  get(id: string): Dataset {
    const dataset = this.byId.get(id.toLowerCase());
    if (dataset) return dataset;
    const known =
      this.size > 0 ? `There are ${listed([...this.byId.keys()])}.` : 'Define it in a file under datasets/.';
    throw InputError.of('unknown-dataset', `There is no dataset ${shown(id)}. ${known}`);
  }
}

function objectionTo(
  { storageid, loadtype, keys, partitionby, table }: z.infer<typeof sourceSchema>,
  storage: unknown,
): string | undefined {
  if (storageid !== undefined && !storage) return `names the storage ${shown(storageid)}, which no file defines.`;
  if (['Upsert', 'Scd1', 'Scd2'].includes(loadtype) && keys.length === 0)
    return `is loaded by ${loadtype}, which needs keys.`;
  if (loadtype.startsWith('OverWritePartition') && partitionby.length === 0)
    return `is loaded by ${loadtype}, which needs partitionby.`;
  if (loadtype.startsWith('Scd') && !table) return `is loaded by ${loadtype}, which needs a table.`;
  return undefined;
}

function readYaml(folder: string, name: string, variables: Variables): [DefinitionFile, unknown] {
  const file = DefinitionFile.yaml(folder, name);
  const content = variables.substitute(file.content, (objection, path) => {
    throw file.error(path, objection);
  });
  return [file, content];
}

/** The parser tells no value's line, so a fault in a list's entry is placed at that entry's id. */
async function readHocon(folder: string, name: string, variables: Variables): Promise<[DefinitionFile, unknown]> {
  const lines = DefinitionFile.text(folder, name).split('\n');
  const lineWith = (pattern: (line: string) => boolean): number | undefined =>
    lines.findIndex(pattern) + 1 || undefined;
  const refuse = (cause: string, line?: number): InputError => InputError.of('definition', cause, { file: name, line });
  // The parser looks in this process's environment by itself.
  for (const [reference, variable] of lines.join('\n').matchAll(/\$\{\??\s*(\w+)\s*\}/g)) {
    const objection = variable! in process.env && variables.objectionTo(variable!);
    if (objection)
      throw refuse(
        objection,
        lineWith((line) => line.includes(reference)),
      );
  }

  const { default: parse } = await import('@pushcorn/hocon-parser');
  const content = await parse({ url: join(folder, name), strict: true }).catch((error: unknown) => {
    const [message, line] = [messageOf(error), Number(/line: (\d+)/.exec(messageOf(error))?.[1]) || undefined];
    const unset = /^Unable to resolve '(.*?)'/.exec(message)?.[1];
    throw refuse(
      (unset && variables.objectionTo(unset)) ?? `is not valid HOCON: ${message.replace(/ \(?(Source|Token):.*/s, '')}`,
      line,
    );
  });
  const file = new DefinitionFile(name, content, ([, list, index]) => {
    const id = (content as { datalake?: Record<PropertyKey, { id?: string }[] | undefined> }).datalake?.[list!]?.[
      index as number
    ]?.id;
    return lineWith((line) => [...line.matchAll(/\bid"?\s*[=:]\s*"?([^\s",}]+)/g)].some((match) => match[1] === id));
  });
  return [file, content];
}
