import { fileURLToPath } from 'node:url';
import { lakeTableOf, readDataset, dimensionColumns } from '@lakegate/connectors';
import { InputError, messageOf, shown } from '@lakegate/errors';
import { fullName } from '@lakegate/schema';
import { createBirpc } from 'birpc';
import { Subprocess } from './subprocess.js';
import type { TaskTools } from './task-type.js';
import { serialize, type HostCalls, type WorkerCalls, type WorkerSetup } from './worker-protocol.js';

const WORKER = fileURLToPath(new URL('./task.worker.js', import.meta.url));

/** Runs the operator's SQL and TypeScript in a process of its own, which holds no secret and can be killed. */
export function withTaskProcess<Result>(
  tools: TaskTools,
  work: (worker: WorkerCalls) => Promise<Result>,
): Promise<Result> {
  return inTurn(tools, async () => {
    const setup: WorkerSetup = {
      memoryMegabytes: tools.engineSettings.ENGINE_MEMORY_MB,
      folder: tools.task.workspace.folder,
      defaultSchema: tools.lake.nameOf('table').namespace,
    };
    const subprocess = new Subprocess([process.execPath, WORKER, JSON.stringify(setup)], tools, { hasChannel: true });
    // The worker would hand such an error back without its class.
    let ownError: Error | undefined;
    const worker = createBirpc<WorkerCalls, HostCalls>(hostCalls(tools), {
      post: (message: object) => subprocess.child.send(message, () => undefined),
      on: (receive) => subprocess.child.on('message', receive),
      onFunctionError: (error) => void (ownError = error),
      serialize,
      timeout: -1,
    });
    const died = subprocess.ended.then((status): never => {
      throw InputError.of(
        'task-process',
        `The task’s process ended early (${status}). Its log may say why; SIGKILL often means too little memory.`,
      );
    });
    try {
      return await Promise.race([work(worker), died]);
    } catch (error) {
      tools.task.signal.throwIfAborted();
      if (error instanceof Error) throw error;
      const { message } = error as { message: string };
      throw ownError && message.includes(messageOf(ownError)) ? ownError : InputError.of('task', message);
    } finally {
      // It leaves by itself, after its last output.
      if (subprocess.child.connected) subprocess.child.send('end', () => undefined);
      await died.catch(() => undefined);
    }
  });
}

/** An interruption ends the wait for a turn at once. */
function inTurn<Result>({ engineTurn, task: { signal } }: TaskTools, work: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', giveUp);
    engineTurn(() => {
      signal.removeEventListener('abort', giveUp);
      return work();
    }).then(resolve, reject);
  });
}

function hostCalls(tools: TaskTools): HostCalls {
  const { lake, datasets } = tools;
  return {
    async table(name, conditions) {
      const found = await lake.find(lake.nameOf(name));
      if (found) lake.sources.tables.add(fullName(found.name));
      return found && lake.query(found.metadata, { conditions });
    },
    async dataset(id) {
      const dataset = datasets.get(id);
      const query = await readDataset(dataset, tools);
      if (!query) {
        const table = lakeTableOf(dataset, lake.access.defaultSchema);
        const places = [table && `the table ${fullName(table)}`, dataset.location && shown(dataset.location)].filter(
          Boolean,
        );
        throw InputError.of('no-rows', `The dataset ${shown(id)} has nothing to read in ${places.join(' or ')}.`);
      }
      if (dataset.loadtype === 'Scd2')
        return { query, current: { column: dimensionColumns(dataset).isCurrent, by: 'truth' } };
      return { query, current: dataset.partitionby[0] ? { column: dataset.partitionby[0], by: 'maximum' } : undefined };
    },
    replaceWhere(id) {
      const { loadtype, writeoptions } = datasets.get(id);
      return Promise.resolve(/^OverWrite(Partition)?$/.test(loadtype) ? writeoptions.replaceWhere : undefined);
    },
  };
}
