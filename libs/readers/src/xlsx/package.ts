import { isAscii } from 'node:buffer';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream';
import { TextDecoder } from 'node:util';
import { crc32, createInflateRaw } from 'node:zlib';
import { InputError, messageOf } from '@lakegate/errors';
import { openPromise, type Entry, type ZipFile } from 'yauzl';
import { checkRatio, emptyFile } from '../limits.js';
import { readHead } from '../text.js';
import { attribute, parseXml, type XmlVisitor } from './xml.js';

export interface Relationship {
  id: string;
  /** The last word of its type, which strict and transitional OOXML share. */
  kind: string;
  part: string;
}

const CHUNK_BYTES = 1 << 18;
const STORED = 0;
const COMPOUND_FILE = 'd0cf11e0';
const SAVE_AGAIN = 'Open it in a spreadsheet program and save it as .xlsx';

export function notAWorkbook(file: string): InputError {
  const fix = `If it is CSV or another format, give it that ending. Otherwise: ${SAVE_AGAIN.toLowerCase()}.`;
  return InputError.of('workbook', `is not an xlsx workbook, despite its name. ${fix}`, { file });
}

/** Whatever goes wrong is the workbook's fault, unless the system reports it, as it does a full disk. */
function blamed(error: unknown, file: string): unknown {
  if (error instanceof InputError || 'syscall' in (error as Error)) return error;
  const cause = `is damaged or cut short (${messageOf(error).split(/\.(?: |$)/)[0]}).`;
  return InputError.of('workbook', `${cause} Copy or save it again.`, { file });
}

/** The zip of XML parts that a workbook is. */
export class Package {
  private readonly entries = new Map<string, Entry>();
  private readonly produced = { xml: 0, cells: 0 };

  private constructor(
    private readonly zip: ZipFile,
    readonly file: string,
  ) {}

  static async use<Result>(path: string, file: string, read: (parts: Package) => Promise<Result>): Promise<Result> {
    const head = await readHead(path, 4);
    if (head.length === 0) throw emptyFile(file);
    // Excel wraps an encrypted workbook in the container of its old format.
    if (head.toString('hex') === COMPOUND_FILE) {
      const cause = 'is protected by a password, or is an old .xls workbook under a new name.';
      throw InputError.of('workbook', `${cause} ${SAVE_AGAIN}, without a password.`, { file });
    }
    if (head.toString('latin1', 0, 2) !== 'PK') throw notAWorkbook(file);

    let zip: ZipFile | undefined;
    try {
      zip = await openPromise(path, { autoClose: false, decodeStrings: false });
      const parts = new Package(zip, file);
      for await (const entry of zip.eachEntry()) parts.entries.set(keyOf(entry.fileNameRaw.toString()), entry);
      return await read(parts);
    } catch (error) {
      throw blamed(error, file);
    } finally {
      zip?.close();
    }
  }

  has(part: string): boolean {
    return this.entries.has(keyOf(part));
  }

  async parse(part: string, visitor: XmlVisitor): Promise<void> {
    const entry = this.entries.get(keyOf(part));
    if (!entry) throw new Error(`it lacks the part ${part}`);
    // A part is held to its declared size, so a bomb is refused before any of it is unpacked.
    this.count('xml', entry.uncompressedSize);
    await parseXml(this.textOf(entry), visitor, this.file);
  }

  /** Those of the whole package, if `source` is empty. */
  async relationships(source: string): Promise<Relationship[]> {
    const folder = posix.dirname(`/${source}`);
    const list = posix.join(folder, '_rels', `${posix.basename(source)}.rels`);
    const found: Relationship[] = [];
    if (!this.has(list)) return found;
    await this.parse(list, {
      open(name, attributes) {
        if (name !== 'Relationship') return;
        const [id = '', type = '', target = ''] = ['Id', 'Type', 'Target'].map((key) => attribute(attributes, key));
        found.push({ id, kind: posix.basename(type), part: posix.resolve(folder, target.replaceAll('\\', '/')) });
      },
    });
    return found;
  }

  /** Cells count apart from the XML, since one long shared string can fill a million of them. */
  count(what: 'xml' | 'cells', length: number): void {
    checkRatio((this.produced[what] += length), this.zip.fileSize, this.file, 'save it as CSV');
  }

  private async *textOf(entry: Entry): AsyncGenerator<string> {
    let decoder: TextDecoder | undefined;
    let [size, checksum, endsOnAscii] = [0, 0, false];
    for await (const bytes of await this.bytesOf(entry)) {
      if ((size += bytes.length) > entry.uncompressedSize) throw new Error('a part is larger than it claims');
      checksum = crc32(bytes, checksum);
      decoder ??= new TextDecoder({ 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0]!] ?? 'utf-8', { fatal: true });
      // The decoder's strings take two bytes a character, which slows all that reads them.
      yield endsOnAscii && isAscii(bytes) ? bytes.toString('latin1') : decoder.decode(bytes, { stream: true });
      endsOnAscii = decoder.encoding === 'utf-8' && bytes.at(-1)! < 0x80;
    }
    if (checksum !== entry.crc32) throw new Error('its checksum does not match');
  }

  /** yauzl would inflate in steps of 16 kB, each a round trip to another thread. */
  private async bytesOf(entry: Entry): Promise<AsyncIterable<Buffer>> {
    if (!entry.canDecodeFileData()) throw new Error('a part is encrypted, or packed by an unknown method');
    const packed = await this.zip.openReadStreamPromise(entry, { decodeFileData: false });
    if (entry.compressionMethod === STORED) return packed;
    // An error reaches whoever iterates the stream.
    return pipeline(packed, createInflateRaw({ chunkSize: CHUNK_BYTES }), () => {});
  }
}

/** Writers differ in the case, the slashes and the escapes of part names. */
function keyOf(part: string): string {
  return posix.resolve('/', unescape(part).replaceAll('\\', '/')).toLowerCase();
}
