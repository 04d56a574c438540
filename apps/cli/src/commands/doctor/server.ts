import { ApiError, obstacleOf, type LakegateClient } from '@lakegate/client';
import { counted, shown } from '@lakegate/errors';
import { Fault, reasonOf, within } from '@lakegate/health';
import type { Environment } from '@lakegate/settings';
import { withClient, type CommonOptions } from '../../connect.js';
import { UsageError } from '../../usage-error.js';
import { checkConsoleAt } from './console-client.js';
import { CHECK_MILLISECONDS, type Chain } from './checks.js';
import { ask } from './http.js';

export async function checkService(url: string, name: string, setting: string): Promise<string> {
  const target = { subject: `The ${name}`, setting, url };
  const live = await ask<{ service?: string }>(target, '/health/live');
  if (live.body?.service !== name) {
    const other = live.body?.service
      ? `the service ${shown(String(live.body.service))}`
      : `an answer of ${live.status}`;
    throw new Fault(
      [setting],
      `This address leads to ${other}, not to Lakegate's ${name}. Correct it, or start the ${name}.`,
    );
  }
  const { status, body } = await ask<{ error?: { message?: string } }>(target, '/health/ready');
  if (status !== 200) throw new Fault([], `The ${name} is not ready. ${body?.error?.message ?? 'See its log.'}`);
  return `Ready at ${new URL(url).origin}.`;
}

export function clientChains(url: string, options: CommonOptions, environment: Environment): Chain[] {
  return [clientChain(url, options, environment), { 'console sign-in': () => checkConsoleAt(url) }];
}

function clientChain(url: string, options: CommonOptions, environment: Environment): Chain {
  const credentials = environment.LAKEGATE_TOKEN
    ? ['LAKEGATE_TOKEN']
    : ['LAKEGATE_CLIENT_ID', 'LAKEGATE_CLIENT_SECRET'];
  return {
    server: () => checkService(url, 'gateway', 'LAKEGATE_URL'),
    async credentials() {
      try {
        await within(
          CHECK_MILLISECONDS,
          withClient(options, (client) => client.tables({ offset: 0, limit: 1 })),
        );
        return `They read the tables of ${options.org}/${options.space}.`;
      } catch (error) {
        if (error instanceof UsageError) throw new Fault(credentials, error.message);
        if (!(error instanceof ApiError)) throw error;
        if (error.status >= 500) throw new Fault([], error.message);
        if (error.status === 403) {
          throw new Fault(['--org', '--space'], `${error.message} Ask for that role, or name another space.`);
        }
        throw new Fault(credentials, `The server refuses them (${reasonOf(error)}). Correct or renew them.`);
      }
    },
    commits: () => within(CHECK_MILLISECONDS, withClient(options, checkCommits)),
  };
}

/** The gateway is ready even while a stage's service is down. That shows only in the commits. */
async function checkCommits(client: LakegateClient): Promise<string> {
  const [{ stuck }, [latest]] = await Promise.all([client.status(), client.ingestions({ status: 'stuck', limit: 1 })]);
  if (!latest) return 'None is stuck.';
  const where = `${counted(stuck, 'commit')} stuck, the latest at ${latest.progress!.stage}`;
  throw new Fault([], `${where} (see lakegate status). ${obstacleOf(latest)}`);
}
