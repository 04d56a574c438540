import { messageOf } from '@lakegate/errors';
import { Cron } from 'croner';
import { IANAZone } from 'luxon';
import { z } from 'zod';

export interface Schedule {
  /** Cron text, a preset such as `@daily`, or `@once`. */
  cron: string;
  /** As in Airflow, a run is dated by the slot before the one that starts it. */
  datesByIntervalStart?: boolean;
  /** Every slot gets its run, however late. Otherwise the latest stands for those before it. */
  catchesUp?: boolean;
}

export const ONCE = '@once';

export const timeZone = z
  .string()
  .refine((name) => IANAZone.isValidZone(name), 'expected a time zone such as Europe/Oslo');

function cronOf(cron: string, timezone: string): Cron {
  return new Cron(cron === '@quarterly' ? '0 0 1 */3 *' : cron, { timezone });
}

export const cronText = z
  .string()
  .trim()
  .superRefine((cron, context) => {
    try {
      // Croner would take text with a colon for a single date.
      if (cron.includes(':')) throw new Error('it has a colon');
      if (cron !== ONCE && !nextSlot({ cron }, 'UTC', new Date())) throw new Error('no day matches it');
    } catch (error) {
      const cause = messageOf(error).replace(/^CronPattern: |\.$/g, '');
      context.addIssue(
        `is no schedule (${cause}). Write five cron fields, as in "30 2 * * *", or a preset such as @daily`,
      );
    }
  });

export function nextSlot({ cron }: Schedule, zone: string, after: Date): Date | undefined {
  return cron === ONCE ? undefined : (cronOf(cron, zone).nextRun(after) ?? undefined);
}

/** The latest slot that is not after `now`, and the date of its run. */
export function latestSlot(schedule: Schedule, zone: string, now: Date): { slot: Date; date: Date } {
  const wholeSecondAfter = new Date(Math.floor(now.getTime() / 1000) * 1000 + 1000);
  const [slot, before] = cronOf(schedule.cron, zone).previousRuns(2, wholeSecondAfter) as [Date, Date];
  return { slot, date: schedule.datesByIntervalStart ? before : slot };
}
