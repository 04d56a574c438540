const DAY_MS = 86_400_000;
const SERIAL_OF_1970 = { 1900: 25_569, 1904: 24_107 };
const LEAP_DAY_1900 = 60;
/** In a cell that shows only a time, fewer days than this are a duration and more are a date. */
const LONGEST_DURATION_DAYS = 366;
const CACHED_DAYS = 100_000;
const ISO_CELL = /^(?:1899-12-3[01](?=T)|(\d{4}-\d\d-\d\d))?T?(?:(\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?)?Z?$/;

const TWO_DIGITS = Array.from({ length: 60 }, (_, count) => String(count).padStart(2, '0'));

const twoDigits = (count: number): string => (count < 60 ? TWO_DIGITS[count]! : String(count));

/** The hours go on past 24. */
function clock(ms: number): string {
  if (ms < 0) return `-${clock(-ms)}`;
  const fraction = ms % 1000 === 0 ? '' : `.${String(ms % 1000).padStart(3, '0')}`;
  const [hours, minutes, seconds] = [ms / 3_600_000, (ms / 60_000) % 60, (ms / 1000) % 60];
  return `${twoDigits(Math.floor(hours))}:${twoDigits(Math.floor(minutes))}:${twoDigits(Math.floor(seconds))}${fraction}`;
}

/** A workbook's dates and times as ISO text. They are rounded to the millisecond, below which a serial holds noise. */
export class Calendar {
  private readonly days = new Map<number, string>();

  constructor(private readonly system: 1900 | 1904) {}

  /** Undefined for a number that is no day between the years 1000 and 9999. */
  ofSerial(serial: number, shownAs: 'date' | 'time' | 'elapsed'): string | undefined {
    const ms = Math.round(serial * DAY_MS);
    const day = Math.floor(ms / DAY_MS);
    if (!Number.isSafeInteger(ms)) return undefined;
    if (shownAs === 'elapsed' || (shownAs === 'time' && day < LONGEST_DURATION_DAYS)) return clock(ms);
    if (this.system === 1900 && day >= 0 && day <= LEAP_DAY_1900) {
      // Excel has no day 0, and a 29 February 1900 that never was.
      if (day === 0) return clock(ms);
      if (day === LEAP_DAY_1900) return `1900-02-29 ${clock(ms % DAY_MS)}`.replace(' 00:00:00', '');
      return this.instant(ms + (1 - SERIAL_OF_1970[1900]) * DAY_MS);
    }
    return this.instant(ms - SERIAL_OF_1970[this.system] * DAY_MS);
  }

  /** A `t="d"` cell, which Excel writes with the noise of its serial. Other spellings stay as they are. */
  ofIso(text: string): string {
    const match = ISO_CELL.exec(text);
    if (!match) return text;
    const [, date, hours = 0, minutes = 0, seconds = 0] = match;
    const ms = Math.round(((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000);
    if (date === undefined) return clock(ms);
    const midnight = Date.parse(date);
    // `Date.parse` rolls 30 February over into March.
    return (this.instant(midnight) === date ? this.instant(midnight + ms) : undefined) ?? text;
  }

  private instant(ms: number): string | undefined {
    const day = Math.floor(ms / DAY_MS);
    let date = this.days.get(day);
    if (date === undefined) {
      const midnight = new Date(day * DAY_MS);
      if (!(midnight.getUTCFullYear() >= 1000 && midnight.getUTCFullYear() <= 9999)) return undefined;
      date = midnight.toISOString().slice(0, 10);
      if (this.days.size < CACHED_DAYS) this.days.set(day, date);
    }
    return ms === day * DAY_MS ? date : `${date} ${clock(ms - day * DAY_MS)}`;
  }
}
