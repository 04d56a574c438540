import { decode } from '../text.js';

const FIRST_HIGH_BYTE = 0x80;
const MOST_BYTES_PER_LETTER = 3;

/** Whether each byte is one character, and the lower half is ASCII. */
export function isCodePage(encoding: string): boolean {
  return /^(?:(?:windows|cp)-?125\d|iso-?8859-?\d+|latin-?1)$/i.test(encoding);
}

/** Turns such a code page into UTF-8 byte by byte, which spares the way through strings. */
export class CodePage {
  /** A byte that means nothing in it has come up. */
  isDamaged = false;
  /** Each byte as UTF-8; undefined where the code page has no such character. */
  private readonly letters: (Buffer | undefined)[];

  constructor(encoding: string) {
    this.letters = Array.from({ length: 256 }, (_, byte) => {
      const letter = decode(Buffer.of(byte), encoding);
      return letter === '\ufffd' ? undefined : Buffer.from(letter);
    });
  }

  toUtf8(bytes: Buffer): Buffer {
    const out = Buffer.allocUnsafe(MOST_BYTES_PER_LETTER * bytes.length);
    let length = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at]!;
      if (byte < FIRST_HIGH_BYTE) {
        out[length++] = byte;
        continue;
      }
      const letter = this.letters[byte];
      if (!letter) this.isDamaged = true;
      else for (let index = 0; index < letter.length; index++) out[length++] = letter[index]!;
    }
    return out.subarray(0, length);
  }
}
