// Serves one PostgreSQL session at a time from PGlite. The parent sends the client's bytes, and `reset` between sessions.
import { openSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { messageOf } from '@lakegate/errors';
import { waitForLock } from 'fs-native-extensions';
import { keepUp, startPglite } from './pglite.js';

const ENCRYPTION_REQUESTS = [80_877_103, 80_877_104];
const UPKEEP_MILLISECONDS = 600_000;

const folder = process.argv[2]!;
// A statement blocks this thread, so another one watches for the parent's death.
new Worker(`setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 500)`, {
  eval: true,
}).unref();

const opening = waitForLock(openSync(`${folder}.lock`, 'a')).then(() =>
  startPglite(folder, (error) => {
    console.error(`Error: ${messageOf(error)}`);
    process.exit(1);
  }),
);
let [unread, hasStarted, keptUpAt] = [Buffer.alloc(0), false, Date.now()];
let chunks: Uint8Array[] = [];
let queue: Promise<unknown> = opening;

process.on('message', (message: Uint8Array | 'reset' | 'stop') => void (queue = queue.then(() => handle(message))));

async function handle(message: Uint8Array | 'reset' | 'stop'): Promise<void> {
  const database = await opening;
  if (message === 'stop') return database.close().then(() => process.exit());
  if (message === 'reset') {
    [unread, chunks, hasStarted] = [Buffer.alloc(0), [], false];
    // A Sync ends whatever the client left half sent.
    await database.execProtocolRaw(Buffer.from('S\0\0\0\x04'));
    for (const statement of ['ROLLBACK', 'DISCARD ALL']) await database.exec(statement);
    process.send!('ready');
    if (Date.now() - keptUpAt < UPKEEP_MILLISECONDS) return;
    keptUpAt = Date.now();
    return keepUp((statement) => database.exec(statement));
  }

  chunks.push(message);
  const arrived = (): number => chunks.reduce((sum, { length }) => sum + length, unread.length);
  while (arrived() >= nextLength()) {
    [unread, chunks] = [Buffer.concat([unread, ...chunks]), []];
    if (unread.length < nextLength()) return;
    const packet = unread.subarray(0, nextLength());
    unread = unread.subarray(packet.length);
    const isEncryptionRequest = !hasStarted && ENCRYPTION_REQUESTS.includes(packet.readInt32BE(4));
    if (isEncryptionRequest) process.send!(Buffer.from('N'));
    // A Terminate would end the one session that there is.
    else if (!hasStarted || packet[0] !== 'X'.charCodeAt(0))
      process.send!(Uint8Array.from(await database.execProtocolRaw(packet)));
    hasStarted ||= !isEncryptionRequest;
  }
}

/** Only a session's first packets lack the letter before their length. */
function nextLength(): number {
  const offset = hasStarted ? 1 : 0;
  return unread.length < offset + 4 ? offset + 4 : offset + unread.readInt32BE(offset);
}
