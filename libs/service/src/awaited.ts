import { EventEmitter, once } from 'node:events';

// Another replica may have had the event, and cannot tell this one.
const RECHECK_MILLISECONDS = 500;

/** Lets requests wait for stored things to reach their final state. */
export class Awaited<Thing> {
  private readonly endings = new EventEmitter().setMaxListeners(0);

  constructor(private readonly isFinal: (thing: Thing) => boolean) {}

  /** Returns the thing as it is then, final or not. */
  async wait(id: string, seconds: number, read: () => Promise<Thing>): Promise<Thing> {
    const deadline = Date.now() + seconds * 1000;
    for (;;) {
      const signal = AbortSignal.timeout(Math.max(Math.min(Math.ceil(deadline - Date.now()), RECHECK_MILLISECONDS), 0));
      // Listen first, or an ending between the read and the wait would be missed.
      const ended = once(this.endings, id, { signal }).then(
        ([thing]) => thing as Thing,
        () => undefined,
      );
      const stored = await read();
      if (this.isFinal(stored) || Date.now() >= deadline) return stored;
      const final = await ended;
      if (final) return final;
    }
  }

  announce(id: string, thing: Thing): void {
    this.endings.emit(id, thing);
  }
}
