import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** Reads a file at any offset, with few system calls while the offsets rise. It belongs in a reader's `work`. */
export class FileWindow {
  readonly size: number;
  private readonly descriptor: number;
  private window = Buffer.alloc(0);
  private start = 0;

  constructor(
    path: string,
    private readonly windowBytes = 1 << 18,
  ) {
    this.descriptor = openSync(path, 'r');
    this.size = fstatSync(this.descriptor).size;
  }

  /** Fewer bytes than asked for where the file ends. */
  read(offset: number, length: number): Buffer {
    const at = this.reach(offset, length);
    return this.window.subarray(at, at + length);
  }

  /** Big-endian. It spares the buffer that `read` makes. */
  uint32(offset: number): number {
    const at = this.reach(offset, 4);
    return this.window.readUInt32BE(at);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  /** Moves the window over these bytes, and returns where they start in it. */
  private reach(offset: number, length: number): number {
    if (offset < this.start || offset + length > this.start + this.window.length) {
      const buffer = Buffer.allocUnsafe(Math.max(length, this.windowBytes));
      this.window = buffer.subarray(0, readSync(this.descriptor, buffer, 0, buffer.length, offset));
      this.start = offset;
    }
    return offset - this.start;
  }
}
