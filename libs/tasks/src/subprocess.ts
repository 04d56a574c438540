import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { runVariables } from '@lakegate/pipelines';
import type { Environment } from '@lakegate/settings';
import type { TaskTools } from './task-type.js';

const GRACE_MILLISECONDS = 5000;

// Descriptor 3 is a pipe from this process. It closes however this process ends, and the task's group ends with it.
const GUARDED = `(trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 4>&- & exec "$@" 3<&-`;

/** A task's program, in a process group of its own, with none of the services' secrets. Its output is the task's log. */
export class Subprocess {
  readonly child: ChildProcess;
  /** Its exit status, or the signal that killed it. Rejects if the task was interrupted. */
  readonly ended: Promise<number | string>;

  constructor(
    command: string[],
    { task, variables, folder }: TaskTools,
    { environment, hasChannel }: { environment?: Environment; hasChannel?: boolean } = {},
  ) {
    task.signal.throwIfAborted();
    this.child = spawn('/bin/sh', ['-c', GUARDED, 'lakegate-task', ...command], {
      cwd: folder,
      env: { ...variables.inherited, TMPDIR: task.workspace.folder, ...runVariables(task), ...environment },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', ...(hasChannel ? (['ipc'] as const) : [])],
      detached: true,
    });
    for (const output of [this.child.stdout!, this.child.stderr!]) output.setEncoding('utf8').on('data', task.log);
    this.ended = this.watch(task.signal);
  }

  /** Kills what is left of the group. */
  end(): void {
    this.child.stdio[3]?.destroy();
  }

  private async watch(signal: AbortSignal): Promise<number | string> {
    const timers: NodeJS.Timeout[] = [];
    const interrupt = (): void => {
      timers.push(setTimeout(() => this.end(), GRACE_MILLISECONDS));
      if (this.child.exitCode === null && this.child.signalCode === null) process.kill(-this.child.pid!, 'SIGTERM');
    };
    signal.addEventListener('abort', interrupt);
    this.child.once('exit', () => {
      this.end();
      // A daemon that has left the group may hold the output open.
      timers.push(setTimeout(() => this.child.stdio.forEach((stream) => stream?.destroy()), GRACE_MILLISECONDS));
    });
    try {
      const [status, killedBy] = (await once(this.child, 'close')) as [number | null, string];
      signal.throwIfAborted();
      return status ?? killedBy;
    } finally {
      signal.removeEventListener('abort', interrupt);
      timers.forEach(clearTimeout);
    }
  }
}
