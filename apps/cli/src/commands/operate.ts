import { randomUUID } from 'node:crypto';
import { retrying } from '@lakegate/client';
import type { CommandName, CommandResult } from '@lakegate/events';
import { withClient, type CommonOptions } from '../connect.js';
import { printJson } from '../print-json.js';
import { Progress } from '../progress.js';
import { printable } from '../text-table.js';
import { follow } from './follow.js';
import { printOutcome } from './outcome.js';

export type OperateOptions = CommonOptions & { force?: boolean; wait?: boolean; json?: boolean };

/** Gives a command, and follows the ingestion that it starts or stops. */
export function operate(command: CommandName, ingestion: string | undefined, options: OperateOptions): Promise<number> {
  const { force, wait = true, json = false } = options;
  return withClient(options, async (client) => {
    const [request, progress] = [{ id: randomUUID(), command, ingestion, force }, new Progress()];
    let result: CommandResult = await client.command(request);
    while (result.outcome === 'pending') {
      progress.show(result.message);
      result = await retrying(() => client.command(request));
    }
    progress.end();
    const followed = wait && result.outcome === 'accepted' ? (result.started ?? ingestion) : undefined;
    if (json && !followed) printJson(result);
    if (result.outcome === 'refused') return (console.error(`Error: ${printable(result.message)}`), 1);
    if (!json) console.log(printable(result.message));
    if (!followed) return 0;

    const ended = await follow(client, await client.ingestion(followed), progress).finally(() => progress.end());
    printOutcome(ended, undefined, { json, dryRun: false });
    return (ended.status === 'succeeded') === (command === 'cancel') ? 1 : 0;
  });
}
