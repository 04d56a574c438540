import { ApiError, NoFilesError } from '@lakegate/client';
import { codeOf, messageOf } from '@lakegate/errors';
import { CommanderError } from 'commander';
import { program } from './command-kit.js';
import './program.js';
import './program-backup.js';
import './program-operations.js';
import './program-pipelines.js';
import './program-doctor.js';
import './program-h3.js';
import { printJson } from './print-json.js';
import { printable } from './text-table.js';
import { UsageError } from './usage-error.js';

// A reader such as `head` may stop early.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else fail(error);
}
// Services that failed to start may have left their ports open.
process.stdout.write('', () => process.exit());

function fail(error: unknown): void {
  const message = explain(error);
  console.error(`Error: ${message.split('\n').map(printable).join('\n')}`);
  const isWrongCall = error instanceof UsageError || error instanceof NoFilesError;
  process.exitCode = isWrongCall ? 2 : 1;
  if (!process.argv.includes('--json')) return;
  const status = isWrongCall || (error instanceof ApiError && error.status < 500) ? 'rejected' : 'failed';
  printJson({ status, tables: [], notices: [], errors: [{ code: 'request', message }] });
}

function explain(error: unknown): string {
  if (!['ECONNREFUSED', 'ECONNRESET', 'ENOTFOUND', 'ETIMEDOUT'].includes(codeOf(error) as string))
    return messageOf(error);
  const cause = messageOf(error).replace(/\.$/, '');
  const advice = process.env.LAKEGATE_URL ? 'Start it, or correct LAKEGATE_URL. ' : '';
  return `The server cannot be reached (${cause}). ${advice}A commit that it accepted goes on when it is back.`;
}
