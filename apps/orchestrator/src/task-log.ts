const PIECE_LENGTH = 64 << 10;

/** An attempt's output on its way to the ledger: without secrets, and past its limit only the last lines. */
export class TaskLog {
  private waiting = '';
  private room: number;
  private tail = '';
  private dropped = 0;

  constructor(
    limitMegabytes: number,
    private readonly secrets: string[],
  ) {
    this.room = Math.floor(limitMegabytes * 1e6);
  }

  write(text: string): void {
    this.waiting += text.slice(0, this.room);
    const rest = text.slice(this.room);
    this.room = Math.max(this.room - text.length, 0);
    this.dropped += rest.length;
    if (rest) this.tail = (this.tail + rest).slice(-PIECE_LENGTH);
  }

  /** What can be stored now. Until the end, an unfinished line stays, as it may hold half a secret. */
  take(isEnd: boolean): string[] {
    if (isEnd && this.dropped > this.tail.length) this.markGap();
    const length = isEnd
      ? this.waiting.length
      : Math.max(this.waiting.lastIndexOf('\n'), this.waiting.lastIndexOf('\r')) + 1;
    const text = this.cleaned(this.waiting.slice(0, length) + (isEnd ? this.tail : ''));
    this.waiting = this.waiting.slice(length);
    return text.match(new RegExp(`.{1,${PIECE_LENGTH}}`, 'gsu')) ?? [];
  }

  cleaned(text: string): string {
    return this.secrets
      .reduce((masked, secret) => masked.replaceAll(secret, '***'), text)
      .replaceAll('\0', '\ufffd')
      .toWellFormed();
  }

  /** The lines that the gap cuts go too, as either may hold half a secret. */
  private markGap(): void {
    const [head, tail] = [this.waiting.slice(0, this.waiting.lastIndexOf('\n') + 1), this.tail.replace(/^.*\n?/, '')];
    const length = this.waiting.length - head.length + this.dropped - tail.length;
    [this.waiting, this.tail] = [head, `[${length} characters left out]\n${tail}`];
  }
}
